package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// columns is the project's line length.
const columns = 120

// page collects lines of text.
type page struct{ strings.Builder }

func (p *page) linef(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func fits(line string, width int) bool { return utf8.RuneCountInString(line) <= width }

// wrap breaks text into lines of at most width characters. Lines after the first begin with hang.
func wrap(text string, width int, hang string) string {
	var lines []string
	for _, word := range strings.Fields(text) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, word)
		case fits(lines[last]+" "+word, width):
			lines[last] += " " + word
		default:
			lines = append(lines, hang+word)
		}
	}
	return strings.Join(lines, "\n")
}

// indent puts a prefix before each line that is not empty.
func indent(text, prefix string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

// reflow returns the paragraphs of a family's Doc: prose wrapped to a width, and equations indented by four spaces.
func reflow(doc string, width int) []string {
	return each(strings.Split(doc, "\n\n"), func(paragraph string) string {
		if strings.HasPrefix(paragraph, "\t") {
			return strings.ReplaceAll(paragraph, "\t", "    ")
		}
		return wrap(paragraph, width, "")
	})
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func sortedKeys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
