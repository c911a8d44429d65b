package secrets

import "github.com/tapgate/tapgate/core"

// ScrubSnapshot masks a request's own hidden values, and the codes that it was
// spared, on a screen that it has led to. The picture goes if it may show one.
// It returns nil if nothing is left to look at.
func (h Values) ScrubSnapshot(s core.Snapshot) *core.Snapshot {
	s.Tree = s.Tree.Redacted()
	if s.Tree == nil && len(h) > 0 {
		s.JPEG = nil
	}
	for _, shown := range textsOf(s.Tree) {
		if masked := h.Scrub(*shown.text); masked != *shown.text {
			*shown.text, s.JPEG = masked, nil
		}
	}
	if s.Tree == nil && s.JPEG == nil {
		return nil
	}
	return &s
}
