package custom

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
)

var (
	//go:embed vocabulary.cu
	vocabularyFile string
	//go:embed wide.cu
	wideFile string

	vocabulary     = vocabularyFile + library("f32", prefix, "MATHS")
	wideVocabulary = wideFile + library("f64", widePrefix, "WIDE_MATHS")
)

// widePrefix goes before the name of a function in double precision.
const widePrefix = "wide_"

// library returns the real functions of C's maths library, for a type.
func library(typeName, prefix, macro string) (text string) {
	for _, name := range strings.Fields("sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10 sqrt erf erfc fabs floor ceil round rint trunc") {
		text += fmt.Sprintf("DEVICE %[1]s %[2]s%[3]s(%[1]s x) { return %[4]s(%[3]s)(x); }\n", typeName, prefix, name, macro)
	}
	for _, name := range strings.Fields("atan2 pow hypot fmod fmin fmax copysign") {
		text += fmt.Sprintf("DEVICE %[1]s %[2]s%[3]s(%[1]s x, %[1]s y) { return %[4]s(%[3]s)(x, y); }\n", typeName, prefix, name, macro)
	}
	return text
}

// builtin is a function of the vocabulary. A generic one takes any real types, and gives the highest of them.
type builtin struct {
	takes, gives class
	generic      bool
}

var builtins = func() map[string]builtin {
	classes, all := map[string]class{"f32": floating, "cf32": complexClass}, map[string]builtin{}
	for _, match := range regexp.MustCompile(`(?m)^(?:#define|DEVICE (\w+)) u_(\w+)\((\w+)`).FindAllStringSubmatch(vocabulary, -1) {
		all[match[2]] = builtin{takes: classes[match[3]], gives: classes[match[1]], generic: classes[match[1]] == signed}
	}
	return all
}()

// reducers has, for each periodic function, the one that takes the whole turns off its argument.
var reducers = map[string]string{"sin": "reduced", "cos": "reduced", "tan": "reduced", "cis": "reduced", "cexp": "reduced_exponent"}
