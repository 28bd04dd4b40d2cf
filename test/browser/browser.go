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
const patience = 6 * time.Minute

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

// Until waits for a script to be true in the page. It shows the page's text if that never comes.
func Until(tab context.Context, tb testing.TB, script string) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if holds, _ := chromedp.Run(tab, chromedp.Evaluate[bool](script)); holds {
			return
		}
	}
	text, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
	tb.Fatalf("never true: %s\n%s (%v)", script, text, err)
}
