package service

import (
	"errors"

	"go.uber.org/zap"

	"landbot/internal/life"
	"landbot/internal/logging"
)

// alarms are the events that mean a person must look at the branch.
var alarms = map[life.EventKind]logging.Code{life.EventUnrecorded: logging.CodeAudit, life.EventRevertBlocked: logging.CodeWatch}

// logEvent gives an event its line in the log. Workers' prose stays out of it.
func (s *Service) logEvent(event life.Event) {
	fields := []zap.Field{zap.String("repo", event.Repo)}
	for _, field := range [][2]string{
		{"epic", string(event.Epic)}, {"sha", string(event.SHA)}, {"commit", string(event.Commit)}, {"result", event.Result},
	} {
		if field[1] != "" {
			fields = append(fields, zap.String(field[0], field[1]))
		}
	}
	if code, alarming := alarms[event.Kind]; alarming {
		logging.Error(s.deps.Log.With(fields...), string(event.Kind), logging.Tag(code, errors.New(event.Message)))
		return
	}
	s.deps.Log.Info(string(event.Kind), fields...)
}
