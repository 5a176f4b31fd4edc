package gateways

import (
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPhonesAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{
		"+260961234567", "260961234567", "0961234567", "961234567", "096 123 4567", "(096) 123-4567", "00260961234567",
		"+260 (0)96 123 4567", "+2600961234567", "\u202a+260\u00a096\u20111234567\u202c", "096.123.4567",
	} {
		number, ok := readPhone(typed, "ZM")
		assert.True(t, ok, typed)
		assert.Equal(t, phone{"+260961234567", "ZM", "mtn"}, number, typed)
		assert.True(t, SamePhone(typed, "+260961234567"), typed)
		assert.False(t, SamePhone(typed, "+260961234568"), typed)
	}
}

func TestTextThatCouldPromptAStrangerIsNoPhone(t *testing.T) {
	for _, typed := range []string{"", "+", "096123456", "09612345678", "096123456O", "096 CALL MUM", "0961234567 x12", "0961234567,0971234567", "2.60961E+11"} {
		_, ok := readPhone(typed, "ZM")
		assert.False(t, ok, typed)
	}
}

func FuzzReadPhone(f *testing.F) {
	for _, typed := range []string{"+260961234567", "0712 345 678", "+254712345678", "+2250708091011", "+26000961234567", "+0", "+46733123450", "\x00"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, country := range []string{"ZM", "KE", "CI", "ZA", ""} {
			if number, ok := readPhone(typed, country); ok {
				require.Regexp(t, `^\+[0-9]{3,20}$`, number.e164)
				if number.country == "" {
					continue
				}
				require.True(t, SamePhone(typed, number.e164))
				digits, _ := phoneDigits(typed)
				library, err := phonenumbers.Parse(digits, country)
				require.NoError(t, err)
				require.Equal(t, number.e164, phonenumbers.Format(library, phonenumbers.E164))
			}
		}
	})
}
