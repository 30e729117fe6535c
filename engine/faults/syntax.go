package faults

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// Options is the syntax of what follows a fault's kind.
const Options = "[FILTER] [for=DURATION] [after=N] [times=N] [rate=R] [seed=N]"

// name is the word that ParseFault takes as the kind.
func (f Fault) name() string {
	if f.Kind == Refusal && f.Status != 0 {
		return strconv.Itoa(f.Status)
	}
	return f.Kind.String()
}

// String writes the fault as the arguments of the fault command.
func (f Fault) String() string {
	words := []string{f.name()}
	if !f.Filter.Empty() {
		words = append(words, f.Filter.String())
	}
	if f.For > 0 {
		words = append(words, "for="+text.Duration(f.For))
	}
	if f.After > 0 {
		words = append(words, fmt.Sprint("after=", f.After))
	}
	if f.Times > 0 {
		words = append(words, fmt.Sprint("times=", f.Times))
	}
	if f.Rate > 0 {
		words = append(words, fmt.Sprint("rate=", f.Rate, " seed=", f.Seed))
	}
	return strings.Join(words, " ")
}

// ParseFault reads the arguments of the fault command: a kind or an HTTP status, then Options.
func ParseFault(kindName string, words []filter.Word) (Fault, error) {
	f, err := parseKind(kindName)
	if err != nil {
		return Fault{}, err
	}
	var filterWords []filter.Word
	given := map[string]bool{}
	for _, w := range words {
		key := strings.ToLower(w.Key)
		if !slices.Contains([]string{"for", "after", "times", "rate", "seed"}, key) {
			filterWords = append(filterWords, w)
			continue
		}
		if given[key] {
			return Fault{}, fmt.Errorf("%s= is given twice", key)
		}
		given[key] = true
		if err := f.set(key, w.Value); err != nil {
			return Fault{}, err
		}
	}
	if duration := kinds[f.Kind].duration; duration != optional && given["for"] != (duration == required) {
		return Fault{}, forError()
	}
	f.Filter, err = filter.Parse(filter.Requests, filterWords, false)
	return f, err
}

func parseKind(name string) (Fault, error) {
	named := slices.DeleteFunc(Kinds(), func(k Kind) bool { return k == Refusal })
	k, err := text.Choose("fault", name, named)
	status, notNumber := strconv.Atoi(name)
	switch {
	case err == nil || notNumber != nil:
		return Fault{Kind: k}, err
	case status < 400 || status > 599:
		return Fault{}, fmt.Errorf("a fault's HTTP status must be from 400 to 599, not %d", status)
	}
	return Fault{Kind: Refusal, Status: status}, nil
}

func forError() error {
	var names []string
	for _, k := range kinds {
		if k.duration == required {
			names = append(names, k.name)
		}
	}
	return fmt.Errorf("the faults %s need for=DURATION, %s may have it, and no other fault takes it",
		strings.Join(names, ", "), FailedOperation)
}

func (f *Fault) set(option, value string) (err error) {
	count, notCount := strconv.Atoi(cmp.Or(value, "0"))
	switch {
	case option == "for":
		f.For, err = text.ParseDuration(value)
	case option == "rate":
		f.Rate, err = strconv.ParseFloat(value, 64)
		if isShare := f.Rate > 0 && f.Rate <= 1; err != nil || !isShare {
			return fmt.Errorf("rate must be above 0 and at most 1, not %s", text.Brief(value))
		}
	case notCount != nil:
		return fmt.Errorf("%s must be a whole number, not %s", option, text.Brief(value))
	case count < 0:
		return fmt.Errorf("%s may not be negative", option)
	case option == "after":
		f.After = count
	case option == "seed":
		f.Seed = uint64(count)
	case count == 0:
		return errors.New("times must be at least 1")
	default:
		f.Times = count
	}
	return err
}
