package report

import (
	"fmt"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// Subject is the epic that a card is about, and where it was last spoken of.
type Subject struct {
	Epic   protocol.EpicID
	Thread int
}

func (s Subject) String() string {
	if s.Thread == 0 {
		return string(s.Epic)
	}
	return fmt.Sprintf("%s (#%d)", s.Epic, s.Thread)
}

// QuestionCard asks the owner a worker's question.
func (s Subject) QuestionCard(question protocol.Question) Issue {
	waits := "The work does not wait for the answer."
	if question.Blocking {
		waits = "The work waits for the answer."
	}
	return Issue{titled("Question from "+string(s.Epic), question.Text), paragraphs(fmt.Sprintf("The worker of %s asks:", s), Quotation(question.Text), waits)}
}

// BlockedCard passes a BLOCKED line on.
func (s Subject) BlockedCard(reason string) Issue {
	body := fmt.Sprintf("%s is blocked, and its line gives no reason.", s)
	if strings.TrimSpace(reason) != "" {
		body = paragraphs(fmt.Sprintf("%s is blocked:", s), Quotation(reason))
	}
	return Issue{titled("Unblock "+string(s.Epic), reason), paragraphs(body,
		fmt.Sprintf("If it needs more paths, a coordinator or owner can write `EPIC %s GRANT <paths>` on a line of its own.", s.Epic))}
}

// FenceCard asks for an approval. signedFor is the repository's name if only a signed one counts.
func (s Subject) FenceCard(sha object.ID, paths []string, signedFor string) Issue {
	return Issue{fmt.Sprintf("Approve the fenced changes of %s at %s", s.Epic, sha.Short()), paragraphs(
		fmt.Sprintf("%s waits at the fence. It changes %s.", s, codeList(paths)), s.howToApprove(checks.Fence, sha, signedFor))}
}

// TestsCard is FenceCard for what the tests check found.
func (s Subject) TestsCard(sha object.ID, findings []checks.Finding, signedFor string) Issue {
	var messages []string
	for _, finding := range findings {
		messages = append(messages, quote.OneLine(finding.Message))
	}
	return Issue{fmt.Sprintf("Approve what %s does to the tests at %s", s.Epic, sha.Short()), paragraphs(
		fmt.Sprintf("%s waits on the tests check, which found:", s), Quotation(strings.Join(messages, "\n")),
		s.howToApprove(checks.Tests, sha, signedFor)+" An approval from before this was found does not count.")}
}

// howToApprove puts the line mid-sentence, where it approves nothing even if the card is copied.
func (s Subject) howToApprove(check checks.ID, sha object.ID, signedFor string) string {
	how := fmt.Sprintf("an owner other than its author writes `EPIC %s APPROVE %s` on a line of its own", s.Epic, sha)
	if signedFor != "" {
		how = fmt.Sprintf("an owner posts the line that `%s` prints", ApproveCommand(check, signedFor, s.Epic, sha))
	}
	return "To let it through, " + how + ", here or on the pull request. Any other answer approves nothing."
}

// ApproveCommand is the command that signs an approval for what a check found.
func ApproveCommand(check checks.ID, repo string, epic protocol.EpicID, sha object.ID) string {
	command := "landbot approve"
	if check == checks.Tests {
		command += " --tests"
	}
	return fmt.Sprintf("%s --key FILE --repo %s %s %s", command, repo, epic, sha)
}

// StoppedCard reports an epic that reached max_returns.
func (s Subject) StoppedCard(returns int, last life.Answer) Issue {
	why := ""
	if len(last.Findings) > 0 {
		why = paragraphs("The last time:", Quotation(Findings(last.Findings)))
	}
	return Issue{fmt.Sprintf("Restart or cancel %s: returned %s in a row", s.Epic, Count(returns, "time")), paragraphs(
		fmt.Sprintf("%s was returned %s in a row, and has stopped.", s, Count(returns, "time")), why,
		"It goes on when a coordinator or owner writes its READY line, or briefs it again. An answer alone does not restart it.")}
}

// SilentCard reports a worker that answers no status question.
func (s Subject) SilentCard() Issue {
	return Issue{fmt.Sprintf("Check on the silent worker of %s", s.Epic), fmt.Sprintf(
		"The worker of %s has pushed nothing, and has left two status questions unanswered. Look at its session, brief the epic again, or cancel it.", s)}
}

// UnrecordedCard reports what the audit found.
func UnrecordedCard(commit object.ID, message string) Issue {
	return Issue{fmt.Sprintf("Look into %s, which has no landing record", commit.Short()), paragraphs("The audit found this:", Quotation(message),
		"Find out who pushed it, and how it got past the hook. `landbot verify` lists such commits. If landings are paused, `landbot resume` lets them go on.")}
}

// RevertBlockedCard hands a red branch to a person.
func RevertBlockedCard(branch, message, url string) Issue {
	if url != "" {
		url = "The failing run: " + quote.Code(quote.Clip(url, 1000))
	}
	return Issue{titled("Repair a red branch that landbot cannot revert", branch), paragraphs("Landings are paused.", Quotation(message), url)}
}

func mentions(logins []string) string {
	if len(logins) == 0 {
		return "This repository's config lists no `owners`, so nobody's answer counts yet."
	}
	return "For @" + strings.Join(logins, ", @") + "."
}

const howToAnswer = "To answer, write a comment, then add the label `answered`."

// WithHowToAnswer makes an issue a card.
func (i Issue) WithHowToAnswer(owners []string) Issue {
	return Issue{i.Title, paragraphs(i.Body, mentions(owners)+" "+howToAnswer)}
}

// Reminder is for a card that is still open.
func Reminder(owners []string) string {
	return "Reminder: this card still waits for an answer. " + mentions(owners) + " " + howToAnswer
}

// NotAnOwnersLabel answers a label that counts for nothing.
func NotAnOwnersLabel(login string) string {
	who := "The forge does not say who added `answered`"
	if login != "" {
		who = quote.Code(login) + " added `answered`, and is not an owner"
	}
	return who + ", so nothing was relayed. An owner can comment, then remove the label and add it again."
}

// What an owner's label can lack.
const (
	NoAnswer     = "This card is labelled `answered`, but has no comment by an owner. Write the answer as a comment, and landbot will relay it."
	EditedAnswer = "The owner's last comment was edited, and the forge does not say by whom. Write the answer as a new comment, and landbot will relay it."
)

// Relay takes an owner's answer to the epic.
func Relay(epic protocol.EpicID, card int, title, owner string, answers []string) string {
	// The last words are the verdict, so a long exchange loses its start.
	text := []rune(strings.Join(answers, "\n\n"))
	if len(text) > maxQuoted {
		text = append([]rune("…"), text[len(text)-maxQuoted+1:]...)
	}
	return paragraphs(fmt.Sprintf("For %s: %s answered #%d, %s.", epic, quote.Code(owner), card, quote.Code(title)), Quotation(string(text)))
}

// Why a card is no longer needed.
const (
	GoneQuestion  = "the epic no longer asks this"
	GoneBlocked   = "the epic is no longer blocked on this"
	GoneFence     = "that READY no longer waits at the fence, since it was approved, withdrawn or refused"
	GoneTests     = "that READY no longer waits on the tests check"
	GoneStopped   = "the epic is no longer stopped"
	GoneSilent    = "the worker was heard from, or the epic has moved on"
	GoneRedBranch = "landings were resumed"
)

// Obsolete closes a card whose cause has gone.
func Obsolete(why string) string { return "This needs no answer any more: " + why + "." }

// CardsCapped tells an epic that some of its cards must wait.
func CardsCapped(epic protocol.EpicID, most int) string {
	return fmt.Sprintf("%s has hit the cap of %d open cards of one kind. While it is at work, the rest are filed as those are closed.", epic, most)
}

// StatusQuestion asks a silent worker how things stand.
func StatusQuestion(epic protocol.EpicID, worker string, after time.Duration, again bool) string {
	if worker != "" {
		worker = "@" + worker + ", "
	}
	text := fmt.Sprintf("%swhat is the status of %s? landbot has seen no commit for %s, and no READY, BLOCKED or PAUSED line. "+
		"A comment here or a new commit is answer enough.", worker, epic, shortDuration(after))
	if again {
		text += " This is the second time of asking, and the last."
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// shortDuration is 2h for 2h0m0s.
func shortDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
