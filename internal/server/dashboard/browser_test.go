package dashboard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/test/browser"
	"landbot/test/testkit"
)

func TestInABrowser(t *testing.T) {
	b, tab := newBoard(t), browser.New(t)
	long := strings.Repeat("unbroken", 30)
	var queued []*life.Request
	for i := range 30 {
		request := b.Ready(fmt.Sprint("wc-", i))
		request.Title = long
		queued = append(queued, b.Move(request, life.Queued))
	}
	for i := range shownNeeds + 1 {
		b.Edit(fmt.Sprint("bl-", i), func(e *life.Epic) { e.State, e.Reason = life.EpicBlocked, long })
	}
	b.Move(b.Ready("red-1"), life.Refused, checks.Finding{Check: checks.Gate, Message: long, Fix: "`" + long + "`", Output: long})
	b.Show(life.Queue{Tip: "abc"})
	pages := b.handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		pages.ServeHTTP(w, r)
	}))
	defer server.Close()
	open := func(t *testing.T, path string) {
		t.Helper()
		testkit.Must(t, chromedp.Do(tab, chromedp.Navigate(server.URL+path)))
	}

	t.Run("it fits a phone, in light and dark, and loads only its own files", func(t *testing.T) {
		testkit.Must(t, chromedp.Do(tab, chromedp.EmulateViewport(360, 740)))
		for scheme, background := range map[string]string{"light": "rgb(245, 246, 249)", "dark": "rgb(14, 17, 23)"} {
			_, err := chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			testkit.Must(t, err)
			for _, path := range []string{"/", epics + "red-1"} {
				open(t, path)
				browser.Until(tab, t, fmt.Sprintf("getComputedStyle(document.body).backgroundColor == %q", background))
				browser.Until(tab, t, `document.documentElement.scrollWidth <= 360 && [...document.querySelectorAll(".card")].every(c => c.scrollWidth <= c.clientWidth)`)
				browser.Until(tab, t, `performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin)) && !document.querySelector("[style]")`)
			}
		}
	})

	t.Run("the keyboard skips to the content and opens an epic", func(t *testing.T) {
		open(t, "/")
		keys := kb.Tab + kb.Enter + strings.Repeat(kb.Tab, 5) + kb.Enter // past the four figures, to the first need
		testkit.Must(t, chromedp.Do(tab, chromedp.KeyEvent(keys)))
		browser.Until(tab, t, `location.pathname.endsWith("/epics/bl-0")`)
	})

	t.Run("an update keeps focus, scroll and what was opened", func(t *testing.T) {
		open(t, "/")
		browser.Until(tab, t, `window.link = document.querySelector('tr[data-key$=" wc-20"] a'), link.focus(),
			document.querySelector("details").open = true, document.querySelector(".chain").scrollLeft = 200,
			window.top0 = link.getBoundingClientRect().top, scrollY > 0`)
		b.Move(queued[29], life.Landed)
		browser.Until(tab, t, `document.querySelector('tbody tr:last-child').dataset.key.endsWith(" wc-29")`)
		browser.Until(tab, t, `document.activeElement == link && link.getBoundingClientRect().top == top0`)
		b.Move(queued[20], life.Landed) // the focused row itself moves
		browser.Until(tab, t, `link.closest("tr").querySelector(".pill").textContent == "landed" && link.closest("tr").rowIndex > 35`)
		browser.Until(tab, t, `document.activeElement == link && document.querySelector("details").open && document.querySelector(".chain").scrollLeft == 200`)
	})

	t.Run("a page that has lost its server says so", func(t *testing.T) {
		server.Close()
		browser.Until(tab, t, `document.getElementById("live").textContent.match(/^Not updated since ..:..:.. UTC$/) != null`)
	})
}
