package faults

import (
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
		set, isOption := options[key]
		if !isOption {
			filterWords = append(filterWords, w)
			continue
		}
		if given[key] {
			return Fault{}, fmt.Errorf("%s= is given twice", key)
		}
		given[key] = true
		if err := set(&f, w.Value); err != nil {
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

var options = map[string]func(f *Fault, value string) error{
	"for": func(f *Fault, value string) (err error) {
		f.For, err = text.ParseDuration(value)
		return err
	},
	"after": func(f *Fault, value string) (err error) {
		f.After, err = parseCount("after", value)
		return err
	},
	"times": func(f *Fault, value string) (err error) {
		f.Times, err = parseCount("times", value)
		if err == nil && f.Times == 0 {
			return errors.New("times must be at least 1")
		}
		return err
	},
	"seed": func(f *Fault, value string) error {
		seed, err := parseCount("seed", value)
		f.Seed = uint64(seed)
		return err
	},
	"rate": func(f *Fault, value string) (err error) {
		f.Rate, err = strconv.ParseFloat(value, 64)
		if err == nil && f.Rate > 0 && f.Rate <= 1 {
			return nil
		}
		return fmt.Errorf("rate must be above 0 and at most 1, not %s", text.Brief(value))
	},
}

func parseCount(option, value string) (int, error) {
	if value == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number, not %s", option, text.Brief(value))
	}
	if n < 0 {
		return 0, fmt.Errorf("%s may not be negative", option)
	}
	return n, nil
}
