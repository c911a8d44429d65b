package digest

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core/door"
)

// abridgements are what an index gives up, in order, until it fits.
var abridgements = []func(*Skill){
	func(s *Skill) {
		s.Description, s.Unavailable = cut(s.Description, 80, "…"), cut(s.Unavailable, 100, "…")
	},
	func(s *Skill) {
		for i, action := range s.Actions {
			s.Actions[i], _, _ = strings.Cut(action, "(")
		}
	},
	func(s *Skill) { s.Actions = nil },
	func(s *Skill) { s.Description, s.Unavailable = "", cut(s.Unavailable, 30, "…") },
}

// Index lists plugins whose status is known, within [IndexSize]. Of one that
// does not work, it says only why.
func Index(plugins []door.Plugin, tools Tools) []Skill {
	index := []Skill{}
	for _, p := range plugins {
		switch all := actions(p, tools); {
		case len(all) == 0:
		case unavailable(p) != "":
			index = append(index, Skill{Name: p.Name, Unavailable: unavailable(p)})
		default:
			index = append(index, Skill{Name: p.Name, Description: p.Description, Actions: all})
		}
	}
	for _, abridge := range abridgements {
		if len(JSON(index)) <= IndexSize {
			return index
		}
		for i := range index {
			abridge(&index[i])
		}
	}
	total := len(index)
	for kept := total - 1; len(JSON(index)) > IndexSize; kept-- {
		index = append(index[:kept], Skill{Name: "…", Description: fmt.Sprintf("%d more plugins, which a query finds", total-kept)})
	}
	return index
}
