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

func (s Setting) String() string {
	return [...]string{"reservation", "backoff", "backoff-max", "accepted-hold", "retention"}[s]
}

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
