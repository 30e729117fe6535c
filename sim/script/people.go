package script

import (
	"fmt"

	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/text"
)

// removeKeyword ends a command that takes away what it would otherwise store.
const removeKeyword = "remove"

// person takes the next word, which must name a person.
func (a *args) person() string {
	person := a.required("a person")
	if !access.IsPerson(person) {
		a.fail(fmt.Errorf("%s is not a person: write an address, or identitysources/SOURCE/users/ID; usage: %s",
			text.Brief(person), a.verb.usage()))
	}
	return person
}
