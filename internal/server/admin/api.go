// Package admin is the admin port's JSON API as its callers see it: the messages, the token and a client.
package admin

import (
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// The API's limits.
const (
	MaxBodyBytes = 16 << 10
	MaxReason    = 500 // characters
	MaxEvents    = 1000
)

// EventKinds is every kind that the log can be filtered by.
var EventKinds = []life.EventKind{
	life.EventReady, life.EventQueued, life.EventWaiting, life.EventRefused, life.EventWithdrawn, life.EventLanded,
	life.EventReverted, life.EventPassed, life.EventBriefed, life.EventGranted, life.EventApproved, life.EventBlocked,
	life.EventPaused, life.EventCancelled, life.EventStopped, life.EventGateRun, life.EventMainRed, life.EventMainSilent,
	life.EventUnrecorded, life.EventRevertBlocked, life.EventRepoPaused, life.EventRepoResumed,
	life.EventDropped, life.EventNameTaken, life.EventAnswered,
}

// Pause asks that nothing be pushed. With neither For nor Until it lasts until it is resumed.
type Pause struct {
	Repo   string    `json:"repo,omitempty"` // empty: every repository
	Reason string    `json:"reason,omitempty"`
	For    string    `json:"for,omitempty"` // a duration, such as 90m
	Until  time.Time `json:"until,omitzero"`
}

// Paused answers a Pause.
type Paused struct {
	Repos []string  `json:"repos"`
	Kept  []string  `json:"kept,omitempty"` // in a pause of all: those whose own pause lasts at least as long
	Until time.Time `json:"until,omitzero"`
}

// Resume ends a pause.
type Resume struct {
	Repo string `json:"repo,omitempty"` // empty: every repository
}

// Resumed answers a Resume.
type Resumed struct {
	Repos []string `json:"repos"` // those that were paused
}

// Cancel withdraws an epic's open READY.
type Cancel struct {
	Repo   string `json:"repo,omitempty"` // needed only if several have the epic open
	Epic   string `json:"epic"`
	Reason string `json:"reason,omitempty"`
}

// Cancelled answers a Cancel.
type Cancelled struct {
	Repo string          `json:"repo"`
	Epic protocol.EpicID `json:"epic"`
	SHAs []object.ID     `json:"shas"` // of each READY that was withdrawn
}

// Error is the body of every answer of 400 or above.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }
