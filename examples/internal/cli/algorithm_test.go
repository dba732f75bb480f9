package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoParameterSilentlyChangesANamedHash(t *testing.T) {
	const refused = "has parameters of its own"
	for _, c := range []struct {
		name   string
		params CoinParams
		want   string
	}{
		{"yespowerr16", CoinParams{n: 2048}, refused},
		{"yescryptr8", CoinParams{r: 16}, refused},
		{"yespowersugar", CoinParams{key: "other"}, refused},
		{"scryptn2", CoinParams{n: 2048}, refused},
		{"scrypt-jane:14", CoinParams{n: 2048}, refused},
		{"scrypt", CoinParams{r: 10}, "has an r of 1"},
		{"yespowerr16", CoinParams{n: 4096, r: 16}, "yespowerr16"},
		{"scrypt:4096", CoinParams{n: 4096}, "scrypt:4096"},
		{"YesPower", CoinParams{n: 4096, r: 16}, "yespowerr16"},
		{"Yenten", CoinParams{}, "yescryptr16"},
		{"bitzeny", CoinParams{}, "yescryptr8"},
	} {
		a, err := c.params.Lookup(c.name)
		if err == nil && a.Name() != c.want || err != nil && (!strings.Contains(c.want, " ") || !strings.Contains(fmt.Sprint(err), c.want)) {
			t.Errorf("%s with %+v gives %v, %v; want %s", c.name, c.params, a, err, c.want)
		}
	}
}
