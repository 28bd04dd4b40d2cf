package github

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

const maxAppName = 34

// appName holds the organisation's name, since it must be unique across the server.
func appName(org string) string {
	name := "landbot-" + org
	return strings.TrimRight(name[:min(len(name), maxAppName)], "-")
}

// checkReachable refuses a webhook that GitHub would refuse only in the browser, or never reach.
// An Enterprise Server may stand in the same private network as landbot.
func checkReachable(webhookURL string, api *url.URL) error {
	hook, err := url.Parse(webhookURL)
	if err != nil {
		return err
	}
	host := strings.TrimSuffix(strings.ToLower(hook.Hostname()), ".")
	address, _ := netip.ParseAddr(host) // a name gives the zero address, which is none of the below
	local := host == "localhost" || strings.HasSuffix(host, ".localhost") || address.IsLoopback() || address.IsUnspecified()
	hosted := api.Host == "api.github.com" || strings.HasSuffix(api.Host, ".ghe.com")
	if local || hosted && address.IsPrivate() {
		return fmt.Errorf("GitHub cannot reach a webhook at %s: give --url an address that it can, such as a tunnel's", host)
	}
	return nil
}
