// Tests of the window's text, drawn into memory. test_font.sh builds this, and passes the font's path.
#include "play/font.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum {
    WIDTH = 400,
    HEIGHT = 8 * LINE_HEIGHT,
    LEFT = 10,
    WHITE = 0xFFFFFF
};

typedef struct picture {
    colour pixels[HEIGHT][WIDTH];
} picture;

static const char *const alphabets[] = {
    "ąćęłńóśźżĄĆĘŁŃÓŚŹŻ",                                                   // Polish
    "àâæçéèêëîïôœùûüÿäößñåøðþčďěňřšťůžľĺŕőűăășțāēīūģķļņėįųğışİċġħŵŷ",       // the rest of Latin
    "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊϋΐΰΓΔΘΛΞΠΣΦΨΩΆΈΉΊΌΎΏ",                // Greek
    "абвгдеёжзийклмнопрстуфхцчшщъыьэюяБГДЁЖЗИЙЛПФЦЧШЩЪЫЬЭЮЯґєіїўђјљњћџѓќѕ", // Cyrillic
    "աբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆ",                               // Armenian
    "აბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰ",                                    // Georgian
    "«»„“”‘’–—…€¿¡",
};

// U+10FFFF is not a character, so no font has a glyph for it.
static const char missing_character[] = "\xF4\x8F\xBF\xBF";

// Draws a paragraph on black, and returns its number of lines.
static int draw(picture *target, text_style style, float width, int max_lines, const char *text) {
    memset(target, 0, sizeof *target);
    bitmap canvas = {.pixels = (colour *)target->pixels, .width = WIDTH, .height = HEIGHT};
    return draw_paragraph(&canvas, style, vec(LEFT, LINE_HEIGHT), width, max_lines, WHITE, text);
}

static bool look_the_same(text_style style, const char *first, const char *second) {
    static picture first_picture, second_picture;
    draw(&first_picture, style, WIDTH, 1, first);
    draw(&second_picture, style, WIDTH, 1, second);
    return memcmp(&first_picture, &second_picture, sizeof(picture)) == 0;
}

// Copies the first character of a text, and returns the rest.
static const char *take_character(const char *text, char character[5]) {
    size_t length = 1;
    while ((text[length] & 0xC0) == 0x80) length++;
    memcpy(character, text, length);
    character[length] = '\0';
    return text + length;
}

static void european_letters_are_not_drawn_as_the_missing_glyph_box(void **state) {
    (void)state;
    assert_false(look_the_same(TEXT_PLAIN, missing_character, " "));
    assert_true(look_the_same(TEXT_PLAIN, missing_character, "\xF4\x8F\xBF\xBE"));
    for (size_t i = 0; i < sizeof alphabets / sizeof *alphabets; i++) {
        for (const char *rest = alphabets[i]; *rest;) {
            char letter[5];
            rest = take_character(rest, letter);
            for (text_style style = TEXT_SMALL; style <= TEXT_LARGE; style++) {
                if (look_the_same(style, letter, missing_character)) fail_msg("%s is a box", letter);
                if (look_the_same(style, letter, "\xFF")) fail_msg("%s was not decoded", letter);
                if (look_the_same(style, letter, " ")) fail_msg("%s is blank", letter);
            }
        }
    }
}

static void accents_are_drawn(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"é", "e"}, {"é", "è"}, {"ż", "ź"},        {"ł", "l"},
                                           {"ά", "α"}, {"й", "и"}, {"e\xCC\x81", "e"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        assert_false(look_the_same(TEXT_PLAIN, pairs[i][0], pairs[i][1]));
    }
}

static void text_is_measured_by_characters_and_not_by_bytes(void **state) {
    (void)state;
    assert_true(text_width(TEXT_PLAIN, "óóóóóóóó") == text_width(TEXT_PLAIN, "oooooooo"));
    assert_true(text_width(TEXT_BOLD, "e\xCC\x81") == text_width(TEXT_BOLD, "e")); // a combining accent
}

// The Cyrillic letters here take two bytes each, and have the same glyphs as the Latin ones.
static void text_wraps_and_is_truncated_by_characters(void **state) {
    (void)state;
    static picture latin, cyrillic;
    for (int width = 1; width < 200; width++) {
        for (int max_lines = 1; max_lines <= 7; max_lines += 3) {
            int lines = draw(&latin, TEXT_PLAIN, (float)width, max_lines, "ace ocaeocaeocae oe aceo");
            assert_int_equal(draw(&cyrillic, TEXT_PLAIN, (float)width, max_lines, "асе осаеосаеосае ое асео"),
                             lines);
            assert_true(memcmp(&latin, &cyrillic, sizeof latin) == 0);
        }
    }
}

static void a_paragraph_stays_within_its_width(void **state) {
    (void)state;
    static picture drawn;
    const char *text =
        "Съешь же ещё этих мягких французских булок, да выпей чаю. Ξεσκεπάζω την ψυχοφθόρα βδελυγμία.";
    for (int width = 40; width < 300; width += 7) {
        assert_true(draw(&drawn, TEXT_PLAIN, (float)width, 3, text) > 1);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = LEFT + width + 1; x < WIDTH; x++) assert_int_equal(drawn.pixels[y][x], 0);
        }
    }
}

static void each_invalid_byte_is_drawn_as_the_replacement_character(void **state) {
    (void)state;
    assert_true(look_the_same(TEXT_PLAIN, "x\xFFz", "x\xEF\xBF\xBDz"));
    assert_true(look_the_same(TEXT_PLAIN, "x\xD0z", "x\xEF\xBF\xBDz"));
    assert_true(look_the_same(TEXT_PLAIN, "x\xD0", "x\xEF\xBF\xBD"));
    assert_true(look_the_same(TEXT_PLAIN, "x\nz", "x z"));
}

int main(int argc, char **argv) {
    if (argc != 2 || !font_load(argv[1])) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(european_letters_are_not_drawn_as_the_missing_glyph_box),
        cmocka_unit_test(accents_are_drawn),
        cmocka_unit_test(text_is_measured_by_characters_and_not_by_bytes),
        cmocka_unit_test(text_wraps_and_is_truncated_by_characters),
        cmocka_unit_test(a_paragraph_stays_within_its_width),
        cmocka_unit_test(each_invalid_byte_is_drawn_as_the_replacement_character),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    font_unload();
    return failures;
}
