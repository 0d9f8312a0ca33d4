# Writes each fenced block of a page to a file in `folder`, named for its line:
#   N.c, N.cpp   a whole program, and N.out what it prints if a text block follows at once
#   N.excerpt    a block under <!-- from: path -->, and N.from that path
#   N.unchecked  JSON that names no file
/^ *```/ && open { close(file); open = 0; next }
open { if (file != "") print > file; next }
/^ *```/ {
    language = $0
    sub(/^ *```/, "", language)
    stem = folder "/" NR
    file = ""
    if (from != "") {
        print from > (stem ".from")
        file = stem ".excerpt"
    } else if (language == "c" || language == "cpp") {
        file = stem "." language
    } else if (language == "text" && program != "") {
        file = program ".out"
    } else if (language ~ /^json/) {
        file = stem ".unchecked"
    }
    program = (from == "" && (language == "c" || language == "cpp")) ? stem : ""
    from = ""
    open = 1
    next
}
/^ *<!-- from: .* -->$/ { from = $3; next }
/[^ ]/ { program = ""; from = "" }
