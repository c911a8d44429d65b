package where_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim/internal/where"
)

var columns = []string{"n", "name", "unset"}

func TestConditions(t *testing.T) {
	row := map[string]string{"n": "10", "name": "O'Neil 5%"}
	for sql, want := range map[string]bool{
		"":                                true,
		"n > 9 and n <= 10":               true,
		"n = 10 OR n = 1 AND n = 2":       true,
		"(n = 10 OR n = 1) AND n = 2":     false,
		"name = 'O''Neil 5%'":             true,
		"name LIKE 'o_n%'":                true,
		`name LIKE 'O\%' ESCAPE '\'`:      false,
		`name LIKE '%\%' ESCAPE '\'`:      true,
		"n NOT IN (1, 10)":                false,
		"unset != 1":                      false,
		"unset IS NULL AND n IS NOT NULL": true,
	} {
		if holds, err := where.Parse(sql, columns); err != nil || holds(row) != want {
			t.Errorf("%s: error %v, want it to be %t", sql, err, want)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for _, sql := range []string{"n =", "other = 1", "(n = 1", "n = 1)", "name = 'open", "n ~ 1"} {
		if _, err := where.Parse(sql, columns); err == nil {
			t.Errorf("%s was accepted", sql)
		}
	}
}
