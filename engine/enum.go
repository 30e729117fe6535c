package engine

import "fmt"

// enumName looks up the name of a value. A value outside the enum reads like Op(99).
func enumName[T ~uint8](typeName string, names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%s(%d)", typeName, uint8(value))
}
