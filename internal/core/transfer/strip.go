package transfer

import "github.com/tapgate/tapgate/adb/screen"

// Strip returns a screen with no words but those of the control at p and of its
// row. [Point] can still transfer p from it, though it is more often unsure.
func Strip(tree *screen.Tree, p screen.Point) *screen.Tree {
	tree = tree.Redacted()
	kept := map[*screen.Node]bool{}
	if control := subject(tree, p); control != nil {
		for _, whole := range []*screen.Node{control, control.Row()} {
			if whole != nil {
				for part := range whole.Parts() {
					kept[part] = true
				}
			}
		}
	}
	for n := range tree.All() {
		if !kept[n] {
			n.Text, n.Description, n.Hint = "", "", ""
		}
	}
	return tree
}
