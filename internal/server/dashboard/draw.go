package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// deepest is how many folders deep an address may be for its page's links to be right.
const deepest = 12

var (
	//go:embed templates
	sources embed.FS
	// templates holds a set for each depth of address. Every link is relative, so that the pages
	// work under any path that a proxy gives them.
	templates [deepest + 1]struct {
		sync.Once
		*template.Template
	}
)

// page is the data of one of the templates.
type page interface{ template() string }

// frame is what the layout shows around every page.
type frame struct {
	Title  string
	Now    time.Time
	Repo   string // for the breadcrumb and the search, if set
	Epic   string
	Search string
}

// problemPage stands in for a page that cannot be shown.
type problemPage struct {
	frame
	Message string
}

func (problemPage) template() string { return "problem.html" }

// draw writes nothing if it fails.
func draw(w http.ResponseWriter, r *http.Request, code int, content page) error {
	depth := min(max(strings.Count(r.URL.EscapedPath(), "/")-1, 0), deepest)
	set := &templates[depth]
	set.Do(func() {
		set.Template = template.Must(template.New("").Funcs(functions("./"+strings.Repeat("../", depth))).ParseFS(sources, "templates/*.html"))
	})
	var body bytes.Buffer
	if err := set.ExecuteTemplate(&body, content.template(), content); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_, _ = body.WriteTo(w) // fails only if the browser has left
	return nil
}
