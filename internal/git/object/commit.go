package object

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// identity is the author and committer of every commit that landbot makes.
const identity = "landbot <landbot@noreply.invalid>"

// Commit is the part of a commit object that landbot reads and writes.
type Commit struct {
	Tree    ID
	Parents []ID
	Time    time.Time // the committer's
	Message string
}

// Encode returns the unsigned commit object, with landbot as author and committer.
func (c Commit) Encode() []byte {
	var raw bytes.Buffer
	fmt.Fprintf(&raw, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		fmt.Fprintf(&raw, "parent %s\n", parent)
	}
	seconds := max(c.Time.Unix(), 1)
	fmt.Fprintf(&raw, "author %[1]s %[2]d +0000\ncommitter %[1]s %[2]d +0000\n\n%[3]s", identity, seconds, c.Message)
	return raw.Bytes()
}

// ParseCommit reads a raw commit object. Like git, it takes parents only from the lines that
// directly follow the tree.
func ParseCommit(raw []byte) (Commit, error) {
	header, message, _ := strings.Cut(string(raw), "\n\n")
	lines := strings.Split(header, "\n")
	tree, ok := headerID(lines[0], "tree ")
	if !ok {
		return Commit{}, errors.New("commit object does not start with a tree")
	}
	commit := Commit{Tree: tree, Message: message}
	for _, line := range lines[1:] {
		parent, ok := headerID(line, "parent ")
		if !ok {
			break
		}
		commit.Parents = append(commit.Parents, parent)
	}
	for _, line := range lines {
		if strings.HasPrefix(line, "committer ") {
			commit.Time = identityTime(line)
			break
		}
	}
	return commit, nil
}

func headerID(line, key string) (ID, bool) {
	value, found := strings.CutPrefix(line, key)
	if !found {
		return "", false
	}
	return ParseID(value)
}

// identityTime is the zero time for a malformed date, which old histories do contain.
func identityTime(line string) time.Time {
	date, _, _ := strings.Cut(strings.TrimSpace(line[strings.LastIndexByte(line, '>')+1:]), " ")
	seconds, err := strconv.ParseInt(date, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}
