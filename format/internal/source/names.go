package source

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reckon/reckon/tabular"
)

// Names returns a distinct name for each member of a set, for a format whose
// names have only the allowed characters. One that is not fit gets the prefix.
//
// A name that the format allows is kept. Any other is romanised, with _ for
// what is still not allowed. If that would leave nothing to tell it by, its
// characters are spelled as code points: < becomes U003C.
func Names(set tabular.Set, prefix string, allowed func(rune) bool, fit func(string) bool) []string {
	prefixed := func(name string) string {
		if name == "" || set.Numbered() || !fit(name) {
			return prefix + name
		}
		return name
	}
	names := make([]string, set.Len)
	uses := make(map[string]int, set.Len)
	for i := range names {
		names[i] = prefixed(respell(romanise(set.Name(i)), allowed, underscore))
		uses[names[i]]++
	}
	taken := make(map[string]bool, set.Len)
	var changed []int
	for i, name := range names {
		if name == set.Name(i) && !taken[name] {
			taken[name] = true
		} else {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		if uses[names[i]] > 1 || !strings.ContainsFunc(set.Name(i), isAlphanumeric) {
			names[i] = prefixed(respell(set.Name(i), allowed, codePoint))
		}
		for taken[names[i]] {
			names[i] += "_" + strconv.Itoa(i)
		}
		taken[names[i]] = true
	}
	return names
}

// romanised has the usual spellings of Cyrillic and Greek letters, and of the
// Latin ones that are no ASCII letter with an accent.
var romanised = func() map[rune]string {
	const letters = "аa бb вv гg дd еe жzh зz иi " +
		"кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ ыy ь эe юyu яya іi єye " +
		"αa βb γg δd εe ζz ηi θth ιi κk λl μm νn ξx οo πp ρr σs ςs τt υy φf χch ψps ωo " +
		"ßss æae œoe øo łl đd ðd þth ıi"
	spellings := map[rune]string{}
	for pair := range strings.FieldsSeq(letters) {
		letter, size := utf8.DecodeRuneInString(pair)
		spellings[unicode.ToUpper(letter)] = strings.ToUpper(pair[size:])
		spellings[letter] = pair[size:]
	}
	return spellings
}()

// romanise spells the letters of a name in ASCII, without their accents. Those
// of other scripts become code points.
func romanise(name string) string {
	var spelled strings.Builder
	for _, r := range norm.NFD.String(name) {
		if r < utf8.RuneSelf {
			spelled.WriteRune(r)
		} else if spelling, ok := romanised[r]; ok {
			spelled.WriteString(spelling)
		} else if !unicode.Is(unicode.Mn, r) {
			spelled.WriteString(codePoint(r))
		}
	}
	return spelled.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func underscore(rune) string { return "_" }

func codePoint(r rune) string { return fmt.Sprintf("U%04X", r) }

// respell replaces the characters that are not allowed.
func respell(name string, allowed func(rune) bool, replacement func(rune) string) string {
	var spelled strings.Builder
	for _, r := range name {
		if allowed(r) || r == '_' {
			spelled.WriteRune(r)
		} else {
			spelled.WriteString(replacement(r))
		}
	}
	return spelled.String()
}
