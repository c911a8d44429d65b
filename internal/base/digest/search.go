package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core/door"
)

const (
	mostMatches = 4
	// A match is given if it has this percentage of the best one's relevance.
	nearlyAsGood = 80
	// instructionsSize leaves room for the capabilities beside long instructions.
	instructionsSize = 2000
)

type match struct {
	door.Capability
	plugin door.Plugin
}

// rank returns the best matches. One that does not work on this phone is kept
// only if it beats all that do, since then it is the one that was asked for.
func rank(found, all []door.Plugin) (matches []match) {
	working := 0
	for _, p := range found {
		i := slices.IndexFunc(all, func(other door.Plugin) bool { return other.Name == p.Name })
		if i < 0 {
			continue
		}
		for _, c := range p.Capabilities {
			matches = append(matches, match{c, all[i]})
			if unavailable(all[i]) == "" {
				working = max(working, c.Relevance)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.Relevance, a.Relevance) })
	matches = slices.DeleteFunc(matches, func(m match) bool { return unavailable(m.plugin) != "" && m.Relevance <= working })
	if i := slices.IndexFunc(matches, func(m match) bool { return 100*m.Relevance < nearlyAsGood*matches[0].Relevance }); i >= 0 {
		matches = matches[:i]
	}
	return matches[:min(len(matches), mostMatches)]
}

// Search gives in full the best few of the capabilities that a query found, and
// names the rest of their plugins. all holds every plugin whole, with its status
// if that is known. It passes [SearchSize] only for a single capability that is
// larger, or when the query is the name of a plugin with long instructions.
func Search(query string, found, all []door.Plugin, tools Tools) []Skill {
	matches := rank(found, all)
	for len(matches) > 1 && len(JSON(skillsOf(matches, tools))) > SearchSize {
		matches = matches[:len(matches)-1]
	}
	skills := skillsOf(matches, tools)
	if len(JSON(skills)) > SearchSize {
		skills[0].Actions = nil
	}
	for _, p := range all {
		if len(skills) > 0 && skills[0].Name == p.Name && strings.EqualFold(strings.TrimSpace(query), p.Name) {
			skills[0].Instructions = p.Instructions
		}
	}
	return skills
}

func skillsOf(matches []match, tools Tools) []Skill {
	skills := []Skill{}
	for _, m := range matches {
		p := m.plugin
		at := slices.IndexFunc(skills, func(s Skill) bool { return s.Name == p.Name })
		if at < 0 {
			p.Capabilities = slices.DeleteFunc(slices.Clone(p.Capabilities), func(c door.Capability) bool {
				return slices.ContainsFunc(matches, func(m match) bool { return m.Name == c.Name })
			})
			at = len(skills)
			skills = append(skills, Skill{
				Name: p.Name, Unavailable: unavailable(p), Actions: actions(p, tools),
				Instructions: cut(p.Instructions, instructionsSize, "… For the rest, query "+p.Name+"."),
			})
		}
		skills[at].Capabilities = append(skills[at].Capabilities, full(m.Capability, tools))
	}
	return skills
}

func full(c door.Capability, tools Tools) Capability {
	given := Capability{Name: c.Name, Description: c.Description, RequiresApproval: c.RequiresApproval, Risk: c.Risk, Tool: tools(c), Examples: c.Examples}
	if given.Tool == "" {
		given.Parameters = lean(c.Parameters)
	}
	return given
}

// lean leaves out of a schema what an agent takes for granted: that a text is not empty, and that there are no other parameters.
func lean(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	s = s.CloneSchemas()
	if more := s.AdditionalProperties; more != nil && JSON(more) == "false" {
		s.AdditionalProperties = nil
	}
	for _, p := range s.Properties {
		if p != nil && p.MinLength != nil && *p.MinLength <= 1 {
			p.MinLength = nil
		}
	}
	return s
}
