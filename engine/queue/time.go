package queue

import "time"

// Time is a reading of the store's clock, in nanoseconds since 1970.
type Time int64

// Add returns the reading d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// UTC converts the reading.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

// LastReading is where the clock stops. It leaves room for the longest deadline before int64 overflows.
var LastReading = Time(time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC).UnixNano())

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
