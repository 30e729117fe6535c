package engine

import "time"

// Setting names one of the durations that the rules use.
type Setting uint8

// The settings.
const (
	SettingReservation Setting = iota
	SettingBackoff
	SettingBackoffMax
	SettingAcceptedHold
	SettingRetention
	settingCount
)

var settingNames = [settingCount]string{"reservation", "backoff", "backoff-max", "accepted-hold", "retention"}

func (s Setting) String() string { return enumName("Setting", settingNames[:], s) }

// Valid reports whether s is one of the settings.
func (s Setting) Valid() bool { return s < settingCount }

// AllSettings lists the settings.
func AllSettings() []Setting {
	return []Setting{SettingReservation, SettingBackoff, SettingBackoffMax, SettingAcceptedHold, SettingRetention}
}

// Settings holds a duration for each Setting.
type Settings [settingCount]time.Duration

// DefaultSettings returns the settings of a new store.
func DefaultSettings() Settings {
	return Settings{
		SettingReservation: 4 * time.Hour,
		SettingBackoff:     time.Minute,
		SettingBackoffMax:  4 * time.Hour,
		SettingRetention:   168 * time.Hour,
	}
}
