package play

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// page is the head of an app's page: from its name down to its main buttons.
type page struct {
	Name string `json:"name"`
	// About is the developer, and notes such as "In-app purchases".
	About []string `json:"about,omitempty"`
	// Offer is install, update, installed, downloading, buy or none.
	Offer string `json:"offer"`
	Price string `json:"price,omitempty"`

	button *screen.Node // that takes up the offer
}

var iconWords = kit.Pattern("^" + iconOf)

var price = kit.Pattern(`\p{Sc}\s*\d|\d[\s\p{Zs}]*\p{Sc}|\d[.,]\d\d\b|^Buy\b`)

// isMain tells the page's own buttons from the small ones for other devices and other apps.
func isMain(tree *screen.Tree, n *screen.Node) bool {
	return n.Control() != nil && 3*n.Control().Bounds.Width() >= tree.Bounds().Width() && !n.Visible().Empty()
}

// readPage reads the page of the app with that name or, with none, of whichever app shows.
func readPage(tree *screen.Tree, name string) (page, error) {
	if icons := icon.All(tree); len(icons) > 0 {
		shown := strings.TrimPrefix(kit.English(tree, icons[0].Description, iconWords()), iconOf)
		if name != "" && !kit.SameName(shown, name) {
			return page{}, fmt.Errorf("Google Play calls the app %s, not %s", appkit.Quote(shown), appkit.Quote(name))
		}
		name = shown
	}
	nodes := slices.Collect(tree.All())
	title := slices.IndexFunc(nodes, func(n *screen.Node) bool { return name != "" && kit.SameName(n.Text, name) })
	if title < 0 {
		return page{}, fmt.Errorf("the app's name is %w; the store may not have that package", screen.ErrNotFound)
	}
	p := page{Name: nodes[title].Text, Offer: "none"}
	for _, offer := range []struct {
		name   string
		button appkit.Locator
	}{{"downloading", cancelButton}, {"update", updateButton}, {"installed", uninstallButton}, {"install", installButton}} {
		found := offer.button.All(tree)
		if i := slices.IndexFunc(found, func(n *screen.Node) bool { return isMain(tree, n) }); i >= 0 && found[i].Order > nodes[title].Order {
			p.Offer, p.button = offer.name, found[i]
			break
		}
	}
	p.readHead(tree, nodes[title+1:])
	return p, nil
}

// readHead reads down to the button. A main button with a price outranks any that comes after it.
func (p *page) readHead(tree *screen.Tree, nodes []*screen.Node) {
	const mostNotes = 3
	for _, n := range nodes {
		switch words := kit.Words(n); {
		case n == p.button:
			return
		case price().MatchString(words) && isMain(tree, n):
			p.Offer, p.Price, p.button = "buy", words, nil
			return
		case n.Text != "" && len(p.About) < mostNotes:
			p.About = append(p.About, n.Text)
		}
	}
}
