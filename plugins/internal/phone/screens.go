package phone

import "github.com/tapgate/tapgate/plugins/appkit"

func screens() []appkit.Screen {
	return []appkit.Screen{appkit.Linked(dialLink.With(""), "the dial pad", digits)}
}
