package protocol

import (
	"strings"
	"unicode"

	"landbot/internal/lazy"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// row is a line of text that a reader sees, outside quotes, with its inline Markdown intact.
type row struct {
	kind rowKind
	text string
}

type rowKind int

const (
	proseRow rowKind = iota
	headingRow
	itemRow    // in a list, or alone in a code block
	listingRow // in a longer code block: never a protocol line, but a brief's section may list paths there
)

// blockParser finds blocks only. Inline parsing would eat the stars of docs/** and the
// underscores of __init__.py, and is where Markdown parsers turn quadratic.
var blockParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tidy makes line ends and spaces plain, and drops the invisible characters that pasting brings.
func tidy(markdown string) string { return strings.Map(plainRune, lineEnds.Replace(markdown)) }

func plainRune(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r) || unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

var containerMarks = lazy.Regexp(`^(?:[ \t]*(?:>|[-+*][ \t]|[0-9]{1,9}[.)][ \t]))+`)

func nestsTooDeep(markdown string) bool {
	for line := range strings.Lines(markdown) {
		marks := containerMarks().FindString(line)
		if len(marks)+3*strings.Count(marks, "\t") > MaxNesting {
			return true
		}
	}
	return false
}

// page collects rows, following the HTML comments and quotes that may span blocks.
type page struct {
	source      string
	rows        []row
	lastCloser  int // of the last -->
	hiddenUntil int // the end of the open comment
	quoteDepth  int // of <blockquote>, <del> and <s>
}

var blankLines = lazy.Regexp(`\n(?:[ \t]*\n){2,}`)

func visibleRows(markdown string) []row {
	// One blank line says as much as many, and goldmark pays for each at every level of a list.
	markdown = blankLines().ReplaceAllLiteralString(markdown, "\n\n")
	p := page{source: markdown, lastCloser: strings.LastIndex(markdown, "-->")}
	p.walk(blockParser.Parse(text.NewReader([]byte(markdown))), proseRow)
	return p.rows
}

func (p *page) walk(parent ast.Node, kind rowKind) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch block := node.(type) {
		case *ast.List, *ast.ListItem:
			p.walk(block, itemRow)
		case *ast.Heading:
			p.addText(segments(block), headingRow, false)
		case *ast.Paragraph, *ast.TextBlock:
			p.addText(segments(block), kind, false)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			p.addCode(segments(block))
		case *ast.HTMLBlock:
			p.addHTML(block, kind)
		}
	}
}

func segments(block ast.Node) []text.Segment {
	lines := block.Lines()
	return lines.Sliced(0, lines.Len())
}

func (p *page) addHTML(block *ast.HTMLBlock, kind rowKind) {
	lines := segments(block)
	if block.HasClosure() {
		lines = append(lines, block.ClosureLine)
	}
	first := len(p.rows)
	switch block.HTMLBlockType {
	case ast.HTMLBlockType1: // <pre>, and elements whose text is not shown
		if strings.Contains(strings.ToLower(p.source[lines[0].Start:lines[0].Stop]), "<pre") {
			p.addText(lines, kind, true)
			markCode(p.rows[first:])
		}
	case ast.HTMLBlockType2, ast.HTMLBlockType6, ast.HTMLBlockType7:
		p.addText(lines, kind, true)
		if len(lines) > 0 && strings.Contains(strings.ToLower(p.source[lines[0].Start:lines[len(lines)-1].Stop]), "<pre") {
			markCode(p.rows[first:])
		}
	}
}

func (p *page) addCode(lines []text.Segment) {
	first := len(p.rows)
	for _, line := range lines {
		content := strings.TrimSpace(p.source[line.Start:line.Stop])
		if content != "" && line.Start >= p.hiddenUntil && p.quoteDepth == 0 {
			p.rows = append(p.rows, row{text: content})
		}
	}
	markCode(p.rows[first:])
}

func markCode(rows []row) {
	for i := range rows {
		rows[i].kind = listingRow
	}
	if len(rows) == 1 {
		rows[0].kind = itemRow
	}
}

var (
	htmlTag = lazy.Regexp("(?i)`[^`]*`|<(/?)(blockquote|del|s|strike|br|p|div|li|ul|ol|details|summary|h[1-6]|pre|" +
		`b|strong|i|em|code|tt|kbd|span|sub|sup)(?:\s[^<>]*|/)?>`)
	leadingMark = lazy.Regexp(`^(?:\[[ xX]\]|[•◦▪‣])\s+`)
)

func (p *page) addText(lines []text.Segment, kind rowKind, isHTML bool) {
	for _, line := range lines {
		shown := []byte(p.withoutTags(p.withoutComments(line, isHTML)))
		for part := range strings.Lines(tidy(string(util.ResolveEntityNames(util.ResolveNumericReferences(shown))))) {
			part = strings.TrimSuffix(strings.TrimSpace(part), `\`) // a hard line break
			part = strings.TrimSpace(leadingMark().ReplaceAllString(part, ""))
			if part != "" {
				p.rows = append(p.rows, row{kind, part})
			}
		}
	}
}

// withoutComments drops what lies in an HTML comment. In a paragraph, <!-- is plain text when it
// is in backticks or never closed.
func (p *page) withoutComments(line text.Segment, isHTML bool) string {
	var shown strings.Builder
	backticks := 0
	for at := max(line.Start, p.hiddenUntil); at < line.Stop; at = max(at, p.hiddenUntil) {
		before, _, found := strings.Cut(p.source[at:line.Stop], "<!--")
		shown.WriteString(before)
		if !found {
			break
		}
		backticks += strings.Count(before, "`")
		at += len(before) + len("<!")
		switch {
		case !isHTML && (backticks%2 == 1 || at > p.lastCloser):
			shown.WriteString("<!")
		case at > p.lastCloser:
			p.hiddenUntil = len(p.source)
		default:
			p.hiddenUntil = at + strings.Index(p.source[at:], "-->") + len("-->")
		}
	}
	return shown.String()
}

// withoutTags drops the tags that only dress text, and the text that is quoted or struck out.
func (p *page) withoutTags(line string) string {
	if p.quoteDepth == 0 && !strings.Contains(line, "<") {
		return line
	}
	var shown strings.Builder
	show := func(part string) {
		if p.quoteDepth == 0 {
			shown.WriteString(part)
		}
	}
	at := 0
	for _, tag := range htmlTag().FindAllStringSubmatchIndex(line, -1) {
		if line[tag[0]] == '`' {
			continue
		}
		show(line[at:tag[0]])
		at = tag[1]
		switch strings.ToLower(line[tag[4]:tag[5]]) {
		case "blockquote", "del", "s", "strike":
			if closes := tag[3] > tag[2]; closes {
				p.quoteDepth = max(p.quoteDepth-1, 0)
			} else {
				p.quoteDepth++
			}
		case "br", "p", "div", "li", "summary":
			show("\n")
		}
	}
	show(line[at:])
	return shown.String()
}
