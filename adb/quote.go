package adb

import "strings"

// Quote makes arg one literal word for the phone's shell. No argument can hold
// a NUL byte; a command line with one is refused when it is run.
func Quote(arg string) string {
	if arg != "" && strings.Trim(arg, plainCharacters) == "" {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

// plainCharacters mean nothing to a shell, anywhere in a word.
const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@"

// command joins a program and its arguments into a line, quoting each.
func command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
