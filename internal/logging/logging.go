// Package logging makes landbot's log: JSON lines, with a stable code on each error and no secret.
package logging

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync/atomic"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Code names a kind of error. Codes are part of the contract: alerts may match on them.
type Code string

// The codes.
const (
	CodeInternal Code = "internal"
	CodeConfig   Code = "config"
	CodeStore    Code = "store"
	CodeWebhook  Code = "webhook"
	CodeForge    Code = "forge"
	CodeFetch    Code = "fetch"
	CodeIntake   Code = "intake"
	CodeCheck    Code = "check"
	CodeLand     Code = "land"
	CodeGate     Code = "gate"
	CodeAudit    Code = "audit"
	CodeWatch    Code = "watch"
	CodeReply    Code = "reply"
	CodeDesk     Code = "desk"
	CodeNotify   Code = "notify"
)

type coded struct {
	code Code
	error
}

func (c coded) Unwrap() error { return c.error }

// Tag gives an error a code, unless it is nil or has one.
func Tag(code Code, err error) error {
	if _, tagged := errors.AsType[coded](err); tagged || err == nil {
		return err
	}
	return coded{code, err}
}

// CodeOf is an error's code.
func CodeOf(err error) Code {
	if tagged, found := errors.AsType[coded](err); found {
		return tagged.code
	}
	return CodeInternal
}

// Error logs an error with its code. Being cancelled at shutdown is no error.
func Error(log *zap.Logger, what string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Error(what, zap.String("code", string(CodeOf(err))), zap.String("error", err.Error()))
	}
}

// Redactor blanks secrets. It is safe for concurrent use, and its zero value knows none.
type Redactor struct {
	known atomic.Pointer[strings.Replacer]
}

const blank = "[redacted]"

// githubToken matches the tokens that GitHub issues while landbot runs, whatever their length.
var githubToken = regexp.MustCompile(`\bgh[a-z]_[A-Za-z0-9._-]{20,}`)

// Hide sets the secrets.
func (r *Redactor) Hide(secrets []string) {
	var pairs []string
	for _, secret := range secrets {
		// Blanking a toy secret such as "x" would garble every line, and give it away.
		if len(secret) >= 6 {
			pairs = append(pairs, secret, blank)
		}
	}
	r.known.Store(strings.NewReplacer(pairs...))
}

// Redact returns the text without secrets.
func (r *Redactor) Redact(text string) string {
	if known := r.known.Load(); known != nil {
		text = known.Replace(text)
	}
	return githubToken.ReplaceAllString(text, blank)
}

type redactingWriter struct {
	redactor *Redactor
	out      io.Writer
}

func (w redactingWriter) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.out, w.redactor.Redact(string(line)))
	return len(line), err
}

// New logs to out, through the redactor.
func New(out io.Writer, redactor *Redactor) *zap.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime, encoding.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	sink := zapcore.Lock(zapcore.AddSync(redactingWriter{redactor, out}))
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), sink, zap.InfoLevel))
}
