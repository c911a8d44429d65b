package simapps

import (
	"fmt"
	"strconv"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// Pocket is a made-up app for paying friends. It has no plugin, so that there
// is an app to make one for. Its effect is "paid" (to, amount). Before Android
// 12 it is an older build, in which a payment starts from an icon with no label.
func Pocket() sim.App {
	return sim.App{
		Package: "com.example.pocket", Label: "Pocket",
		Screens: map[string]sim.Screen{"main": pocketHome, "pay": pocketPayment, "receipt": pocketReceipt},
		Tables:  map[string][]sim.Row{"payments": {{"to": "Bruno", "amount": "20"}}},
	}
}

func pocketBalance(c *sim.Context) *ui.View {
	left := 120.0
	for _, payment := range c.Rows("payments") {
		amount, _ := strconv.ParseFloat(payment["amount"], 64)
		left -= amount
	}
	return ui.Row(ui.Text("Balance").Grow(), ui.Text(fmt.Sprintf("$%.2f", left)).ID("balance").Bold())
}

func pocketHome(c *sim.Context) *ui.View {
	const android12 = 31
	start := ui.Button("New", c.To("pay")).ID("new_entry")
	if c.SDK() < android12 {
		start = ui.Icon("+", "", c.To("pay")).ID("fab").Fill(0x00695c).Ink(0xffffff)
	}
	payments := ui.Each(c.Rows("payments"), func(payment sim.Row) *ui.View {
		return ui.Row(avatar(payment["to"], 0x00695c), ui.Text(payment["to"]).Grow(), ui.Text("$"+payment["amount"])).Pad(16, 12).Gap(16)
	})
	return ui.Column(ui.Bar(nil, ui.Title("Pocket").Pad(8, 0).Grow(), start), pocketBalance(c).Pad(16, 16), ui.List(payments...))
}

func pocketPayment(c *sim.Context) *ui.View {
	to, amount := c.Get("recipient"), c.Get("amount")
	pay := func() {
		c.Effect("paid", "to", to, "amount", amount)
		c.Insert("payments", sim.Row{"to": to, "amount": amount})
		c.Back()
		c.Go("receipt", "to", to, "amount", amount)
	}
	value, err := strconv.ParseFloat(amount, 64)
	return ui.Column(ui.Bar(c.Back, ui.Title("New payment")), ui.Column(
		c.Field("recipient", "To"), c.Field("amount", "Amount"),
		ui.Button("Pay", pay).ID("pay").Enabled(to != "" && err == nil && value > 0),
	).Pad(16, 8).Gap(12))
}

func pocketReceipt(c *sim.Context) *ui.View {
	return ui.Column(ui.Bar(c.Back, ui.Title("Receipt")), ui.Column(
		ui.Text("You paid $"+c.Get("amount")+" to "+c.Get("to")).ID("receipt"), pocketBalance(c),
	).Pad(16, 8).Gap(16))
}
