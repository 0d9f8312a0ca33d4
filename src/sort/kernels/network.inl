// Batcher's bitonic sorting network on unsigned 32-bit words, for any vector width.
//
// A "block" of up to NETWORK_ROWS vectors, its "rows", is sorted in registers. The words ascend down each
// lane, and then from lane to lane, so most steps compare whole rows and need no shuffle. The block is
// transposed when it is stored. Sorted blocks are then merged in memory.
//
// Every merge starts by comparing its two halves in mirror image. So every comparison puts the lesser word
// first, and a comparison with a word past the end can be left out.

enum {
    NETWORK_ROW_BITS = 4,
    NETWORK_ROWS = 1 << NETWORK_ROW_BITS,
    NETWORK_MIN_ROWS = NETWORK_ROWS / 4,
    NETWORK_BLOCK = NETWORK_ROWS * VEC_LANES,
    NETWORK_LANE_BITS = (VEC_LANES >= 2) + (VEC_LANES >= 4) + (VEC_LANES >= 8) + (VEC_LANES >= 16)
};

// The loops over rows and bits have literal bounds, and skip the steps that do not apply. Compilers then
// unroll them early enough to keep the rows in registers.
#define FOR_EACH_ROW(row) GSYS_UNROLL for (int row = 0; row < NETWORK_ROWS; row++)

VEC_INLINE void compare_exchange(vi32 *low, vi32 *high) {
    vi32 least = vi32_min_unsigned(*low, *high);
    *high = vi32_max_unsigned(*low, *high);
    *low = least;
}

// Compares rows that are half the block apart, then half as far, and so on down to neighbours.
VEC_INLINE void merge_rows(vi32 *rows, int row_count) {
    GSYS_UNROLL
    for (int bit = NETWORK_ROW_BITS - 1; bit >= 0; bit--) {
        FOR_EACH_ROW(row) {
            int other = row ^ (1 << bit);
            if (row < other && other < row_count) compare_exchange(&rows[row], &rows[other]);
        }
    }
}

// The same for each run of `2^bits` lanes within a row.
VEC_INLINE void merge_lanes(vi32 *rows, int row_count, int bits) {
    GSYS_UNROLL
    for (int bit = NETWORK_LANE_BITS - 1; bit >= 0; bit--) {
        FOR_EACH_ROW(row) {
            if (bit >= bits || row >= row_count) continue;
            vi32 low = rows[row], high = vi32_swap_lanes(low, 1 << bit);
            compare_exchange(&low, &high);
            rows[row] = vi32_blend_lanes(low, high, 1 << bit);
        }
    }
}

// Sorts each lane by Batcher's odd-even merge sort, which takes fewer comparisons than the bitonic sort.
VEC_INLINE void sort_each_lane(vi32 *rows, int row_count) {
    GSYS_UNROLL
    for (int run_bit = 0; run_bit < NETWORK_ROW_BITS; run_bit++) {
        GSYS_UNROLL
        for (int bit = NETWORK_ROW_BITS - 1; bit >= 0; bit--) {
            FOR_EACH_ROW(row) {
                int other = row + (1 << bit);
                bool is_in_same_merge = (row >> (run_bit + 1)) == (other >> (run_bit + 1));
                // A merge compares its two halves first, and in later steps each odd group with the next.
                bool is_lower = ((row >> bit) & 1) == (bit < run_bit);
                if (bit <= run_bit && is_in_same_merge && is_lower && other < row_count)
                    compare_exchange(&rows[row], &rows[other]);
            }
        }
    }
}

// Merges sorted runs of `2^bit` lanes, two by two.
VEC_INLINE void merge_runs_of_lanes(vi32 *rows, int row_count, int bit) {
    int run = 1 << bit, mirror = 2 * run - 1;
    FOR_EACH_ROW(row) {
        int other = row_count - 1 - row;
        if (row > other) continue;
        vi32 low = rows[row], high = vi32_swap_lanes(rows[other], mirror);
        compare_exchange(&low, &high);
        rows[row] = vi32_blend_lanes(low, high, run);
        rows[other] = vi32_swap_lanes(vi32_blend_lanes(high, low, run), mirror);
    }
    merge_lanes(rows, row_count, bit);
    merge_rows(rows, row_count);
}

// Moves the even words to the first half of the rows, and the odd words to the second. Doing so once for each
// bit of a lane's number transposes the block.
VEC_INLINE void unzip_rows(vi32 *rows, int row_count) {
    vi32 unzipped[NETWORK_ROWS];
    FOR_EACH_ROW(row) {
        if (row >= row_count / 2) continue;
        unzipped[row] = vi32_even_lanes(rows[2 * row], rows[2 * row + 1]);
        unzipped[row + row_count / 2] = vi32_odd_lanes(rows[2 * row], rows[2 * row + 1]);
    }
    FOR_EACH_ROW(row) {
        if (row < row_count) rows[row] = unzipped[row];
    }
}

VEC_INLINE void store_rows(const vi32 *rows, int row_count, uint32_t *words) {
    FOR_EACH_ROW(row) {
        if (row < row_count) vi32_store(words + (size_t)row * VEC_LANES, rows[row]);
    }
}

// sort_block with a given number of rows, which is a constant power of two.
VEC_INLINE void sort_rows(const uint32_t *from, size_t count, uint32_t base, uint32_t *to, int row_count) {
    vi32 rows[NETWORK_ROWS];
    vi32 remaining = vi32_sub(vi32_splat((int32_t)count - 1), vi32_lane_numbers());
    FOR_EACH_ROW(row) {
        if (row >= row_count) continue;
        rows[row] = vi32_sub(vi32_load(from + (size_t)row * VEC_LANES), vi32_splat((int32_t)base));
        // The caller has chosen the smallest network, so only its second half can lie past the end.
        if (row < row_count / 2 && row_count > NETWORK_MIN_ROWS) continue;
        vi32 is_past_end = vi32_shift_right(vi32_sub(remaining, vi32_splat(row * VEC_LANES)), 31);
        rows[row] = vi32_or(rows[row], is_past_end);
    }
    sort_each_lane(rows, row_count);
    GSYS_UNROLL
    for (int bit = 0; bit < NETWORK_LANE_BITS; bit++) merge_runs_of_lanes(rows, row_count, bit);
    GSYS_UNROLL
    for (int bit = 0; bit < NETWORK_LANE_BITS; bit++) unzip_rows(rows, row_count);
    store_rows(rows, row_count, to);
}

// Subtracts `base` from up to a block of words, and sorts them. It may read and write a whole block, and
// what it writes past the end is UINT32_MAX.
VEC_TARGET static void sort_block(const uint32_t *from, size_t count, uint32_t base, uint32_t *to) {
    if (count <= NETWORK_MIN_ROWS * VEC_LANES) {
        sort_rows(from, count, base, to, NETWORK_MIN_ROWS);
    } else if (count <= NETWORK_BLOCK / 2) {
        sort_rows(from, count, base, to, NETWORK_ROWS / 2);
    } else {
        sort_rows(from, count, base, to, NETWORK_ROWS);
    }
}

// The last steps of a merge, which stay within one block.
VEC_INLINE void merge_within_block(uint32_t *words) {
    vi32 rows[NETWORK_ROWS];
    FOR_EACH_ROW(row) {
        rows[row] = vi32_load(words + (size_t)row * VEC_LANES);
    }
    merge_rows(rows, NETWORK_ROWS);
    merge_lanes(rows, NETWORK_ROWS, NETWORK_LANE_BITS);
    store_rows(rows, NETWORK_ROWS, words);
}

// Merges a sorted run of `run` words with the sorted words that follow it, up to `count`.
VEC_TARGET static void merge_blocks(uint32_t *words, size_t run, size_t count) {
    for (size_t i = run; i < count; i += VEC_LANES) {
        uint32_t *mirrored = words + 2 * run - VEC_LANES - i;
        vi32 low = vi32_load(mirrored), high = vi32_swap_lanes(vi32_load(words + i), VEC_LANES - 1);
        compare_exchange(&low, &high);
        vi32_store(mirrored, low);
        vi32_store(words + i, vi32_swap_lanes(high, VEC_LANES - 1));
    }
    for (size_t distance = run / 2; distance >= NETWORK_BLOCK; distance /= 2) {
        for (size_t first = distance; first < count; first += 2 * distance) {
            for (size_t i = first, end = GSYS_MIN(first + distance, count); i < end; i += VEC_LANES) {
                vi32 low = vi32_load(words + i - distance), high = vi32_load(words + i);
                compare_exchange(&low, &high);
                vi32_store(words + i - distance, low);
                vi32_store(words + i, high);
            }
        }
    }
    for (size_t first = 0; first < count; first += NETWORK_BLOCK) merge_within_block(words + first);
}

// Sorts any number of words in place. It may read and write up to the end of their last block.
VEC_TARGET static void sort_words(uint32_t *words, size_t count) {
    size_t blocks_end = 0;
    for (; blocks_end < count; blocks_end += NETWORK_BLOCK)
        sort_block(words + blocks_end, GSYS_MIN(count - blocks_end, NETWORK_BLOCK), 0, words + blocks_end);
    if (count <= NETWORK_BLOCK) return;

    size_t rows_end = (count + VEC_LANES - 1) / VEC_LANES * VEC_LANES;
    for (size_t i = rows_end; i < blocks_end; i += VEC_LANES) vi32_store(words + i, vi32_splat(-1));
    for (size_t run = NETWORK_BLOCK; run < rows_end; run *= 2) {
        for (size_t first = 0; first + run < rows_end; first += 2 * run)
            merge_blocks(words + first, run, GSYS_MIN(2 * run, rows_end - first));
    }
}
