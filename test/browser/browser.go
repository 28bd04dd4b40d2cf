// Package browser starts a real Chromium for a test.
package browser

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"landbot/test/testkit"
)

// patience bounds a whole test, on a machine that may be loaded.
const patience = 3 * time.Minute

// New returns the context of a tab, for chromedp. The browser has an empty profile, and ends with the test.
func New(tb testing.TB) context.Context {
	tb.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(tb, "chromium", "install Chromium, for instance with apt-get install chromium")),
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to start as root with its sandbox
	})
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tb.Cleanup(cancel)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	tb.Cleanup(closeTab)
	testkit.Must(tb, chromedp.Do(ctx))
	return ctx
}
