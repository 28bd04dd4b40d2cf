// Package report writes what users read: replies, statuses and the command line's verdicts. It
// does no I/O. Users' own text only ever appears as code, where it can mention, close or claim nothing.
package report
