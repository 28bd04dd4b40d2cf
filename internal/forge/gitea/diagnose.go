package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/config"
	"landbot/internal/forge"
)

const (
	newToken = "As landbot's account, make a token under Settings > Applications with the scopes " +
		"write:repository, write:issue, read:user and read:organization, and put it in the config."
	runSetup = "Run `landbot setup`."
)

func passed(check, detail string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, OK: true, Detail: detail}
}

func failed(check, detail, fix string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, Detail: detail, Fix: fix}
}

func unanswered(check string, err error) forge.Diagnosis {
	return forge.Diagnosis{Check: check, Unknown: true, Detail: err.Error(), Fix: "Look for the cause in the forge's log, and try again."}
}

// Diagnose implements forge.Diagnoser. It stops at a fault that would make the rest meaningless.
func (f *Forge) Diagnose(ctx context.Context, name string, plan forge.Plan) []forge.Diagnosis {
	r := f.repo(name)
	user, _, err := f.api(ctx).GetMyUserInfo()
	switch {
	case hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden):
		return []forge.Diagnosis{failed("token", err.Error(), newToken)}
	case err != nil:
		return []forge.Diagnosis{failed("token", err.Error(), "Check that "+f.dialect.title+" is running at "+f.config.URL+", the forge's url in the config.")}
	}
	found := []forge.Diagnosis{passed("token", "belongs to "+user.UserName)}
	grant := fmt.Sprintf("Add %s to %s with write access, under Settings > Collaborators.", user.UserName, name)
	settings, _, err := r.api(ctx).GetRepo(r.owner, r.name)
	switch {
	case hasStatus(err, http.StatusForbidden):
		return append(found, failed("token scopes", err.Error(), newToken))
	case errors.Is(err, forge.ErrNotFound):
		return append(found, failed("write access", name+" does not exist, or is hidden from "+user.UserName, grant))
	case err != nil:
		return append(found, unanswered("write access", err))
	case settings.Archived || settings.Mirror:
		return append(found, failed("write access", name+" is archived or a mirror, and takes no pushes", "Change that in its Settings, or remove it from the config."))
	case settings.Permissions == nil || !settings.Permissions.Push:
		return append(found, failed("write access", user.UserName+" may only read "+name, grant))
	}
	found = append(found, r.diagnoseScopes(ctx), passed("write access", user.UserName+" may push to "+name),
		r.diagnoseHook(ctx, plan.WebhookURL))
	if slices.ContainsFunc(plan.Branches, func(branch forge.PlannedBranch) bool { return !branch.Observe }) {
		found = append(found, r.diagnoseManualMerge(ctx))
	}
	if settings.HasActions {
		found = append(found, r.diagnoseActions(ctx, user.UserName))
	}
	return slices.Concat(found, f.diagnoseKind(ctx), r.diagnoseBranches(ctx, plan, settings, user.UserName))
}

// diagnoseKind speaks only of a mismatch. Forgejo's version ends with that of the Gitea it can stand in for.
func (f *Forge) diagnoseKind(ctx context.Context) []forge.Diagnosis {
	version, _, err := f.api(ctx).ServerVersion()
	if err != nil || f.config.Kind == config.Forgejo || !strings.Contains(version, "+gitea-") {
		return nil
	}
	return []forge.Diagnosis{{Check: "kind", Warning: true, Detail: "the server is Forgejo " + version,
		Fix: "Write `kind: forgejo` in the config, and run `landbot setup`."}}
}

// diagnoseScopes tries writes to number 0, which never exists: a token cannot read its own scopes.
func (r *repo) diagnoseScopes(ctx context.Context) forge.Diagnosis {
	const check = "token scopes"
	_, _, repository := r.api(ctx).EditPullRequest(r.owner, r.name, 0, sdk.EditPullRequestOption{})
	_, _, issue := r.api(ctx).EditIssue(r.owner, r.name, 0, sdk.EditIssueOption{})
	var lacking []string
	for _, probe := range []struct {
		scope string
		err   error
	}{{"write:repository", repository}, {"write:issue", issue}} {
		if hasStatus(probe.err, http.StatusForbidden) {
			lacking = append(lacking, probe.scope)
		} else if probe.err != nil && !refused(probe.err) {
			return unanswered(check, probe.err)
		}
	}
	if len(lacking) > 0 {
		return failed(check, "the token lacks "+strings.Join(lacking, " and "), newToken)
	}
	return passed(check, "the token may write to repositories and issues")
}

func (r *repo) diagnoseHook(ctx context.Context, webhookURL string) forge.Diagnosis {
	const check = "webhook"
	all, err := r.hooks(ctx)
	if refused(err) {
		return forge.Diagnosis{Check: check, Unknown: true, Detail: "only an admin of the repository can see its webhooks",
			Fix: "Run `landbot setup` with an admin's token: it changes only what is wrong."}
	}
	if err != nil {
		return unanswered(check, err)
	}
	diagnosis := failed(check, "the repository has no webhook to "+webhookURL, runSetup)
	for _, hook := range all {
		if hook.Config["url"] != webhookURL {
			continue
		}
		fault := r.forge.hookFault(hook)
		if fault == "" {
			return passed(check, "sends every event that landbot needs to "+webhookURL)
		}
		diagnosis.Detail = "the webhook to " + webhookURL + " " + fault
	}
	return diagnosis
}

func (r *repo) diagnoseManualMerge(ctx context.Context) forge.Diagnosis {
	const check = "manual merge"
	allowed, shown, err := r.allowsManualMerge(ctx)
	switch {
	case err != nil:
		return unanswered(check, err)
	case !shown:
		return forge.Diagnosis{Check: check, Unknown: true, Detail: "the server does not show whether manual merges are allowed",
			Fix: "If landed pull requests stay open, run `landbot setup`, which allows them."}
	case !allowed:
		return failed(check, "manual merges are not allowed, so landed pull requests would stay open", runSetup)
	}
	return passed(check, "landbot can mark pull requests as merged")
}
