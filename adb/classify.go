package adb

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxClassified is far above any line that is plain enough to judge, and keeps nesting shallow.
const maxClassified = 4096

// Class is what a shell line would do.
type Class struct {
	// Risk is Act when there are Inputs, though each may prove a Commit once
	// it is judged against the screen.
	Risk Risk
	// Inputs, in order, are all that the line does.
	Inputs []Input
}

// Classify judges a shell line without running it. It is a Read if it only
// joins listed read-only commands, and a list of inputs if it is only plain
// "input" and "am start" commands. Anything else is a Commit: any redirection,
// substitution, variable or glob, and whatever does not parse.
func Classify(line string) Class {
	commit := Class{Risk: Commit}
	// Shells disagree about control characters.
	if len(line) > maxClassified || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return commit
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn), syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 || len(file.Last) > 0 {
		return commit
	}
	script := plainScript{sequence: true}
	for _, stmt := range file.Stmts {
		if !script.add(stmt) {
			return commit
		}
	}
	if !slices.ContainsFunc(script.commands, func(words []string) bool { return !readOnly(words) }) {
		return Class{Risk: Read}
	}
	var inputs []Input
	for _, words := range script.commands {
		more := parseInputs(words)
		if !script.sequence || len(more) == 0 || slices.ContainsFunc(more, func(in Input) bool { return in.validate() != nil }) {
			return commit
		}
		inputs = append(inputs, more...)
	}
	return Class{Risk: Act, Inputs: inputs}
}

// plainScript is a line whose every word is known without running it.
type plainScript struct {
	commands [][]string
	sequence bool // they run one after another, with no pipe or "||"
}

func (s *plainScript) add(stmt *syntax.Stmt) bool {
	if len(stmt.Redirs) > 0 || len(stmt.Comments) > 0 || stmt.Negated || stmt.Background || stmt.Coprocess {
		return false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		s.sequence = s.sequence && cmd.Op == syntax.AndStmt
		return cmd.Op != syntax.PipeAll && s.add(cmd.X) && s.add(cmd.Y)
	case *syntax.CallExpr:
		var words []string
		for _, arg := range cmd.Args {
			word, ok := literal(arg)
			if !ok {
				return false
			}
			words = append(words, word)
		}
		s.commands = append(s.commands, words)
		return len(cmd.Assigns) == 0 && len(words) > 0
	default:
		return false
	}
}

// literal gives a word's value, if the shell would expand nothing in it.
func literal(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		value, ok := literalPart(part, `\*?[]{}~$!()`)
		if !ok {
			return "", false
		}
		text.WriteString(value)
	}
	return text.String(), true
}

func literalPart(part syntax.WordPart, special string) (string, bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, special)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 && !part.Dollar {
			return literalPart(part.Parts[0], `\$`)
		}
		return "", len(part.Parts) == 0 && !part.Dollar
	default:
		return "", false
	}
}
