package otp_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/base/otp"
)

// In each text, the codes and nothing else stand between ‹ and ›.
var texts = strings.Split(`Your bank code is ‹482913›
‹482913› is your verification code.
G-‹482913› is your Google verification code.
Your WhatsApp code: ‹482-913›\nDon't share this code with others
Your code is ‹482 913›. It expires in 10 minutes.
Code: ‹4 8 2 9›
Use ‹4829› to verify your account
Enter ‹4829› to confirm the payment of 1250 EUR
Enter ‹482913› to log in. Call 18005550100 if this was not you.
Your Steam Guard code is ‹7KQ2X›
Your confirmation code is ‹QXF-DAE›.
Login code: ‹QGFDAE›
Your sign-in code: ‹a7k2q9›
Use this code to sign in.\n\n‹4829›\n\nThanks
Your verification code is:\n‹48291374›
‹482913› is the OTP for INR 3373.00 on your card 9688, valid for 15 mins.
OTP for order 7712345 of Rs. 1500 is ‹4829›
Your code for your account: ‹482913›
Order number: 7712345. Your code is ‹482913›. Total $1299, due 12 March 2027.
Your code for Store ‹4411› is ‹482913›
Your PIN is ‹2024›
<#> Your code is ‹482913›\nFA+9qCX9VSu
Ihr Bestätigungscode lautet ‹482913›.
Die mTAN für Ihre Überweisung über 1.250,00 EUR lautet: ‹482913›
Votre code de vérification est ‹482913›
Tu código de verificación es ‹482913›
Seu código é ‹482913›. Não compartilhe.
Il tuo codice è ‹482913›
Je verificatiecode is ‹482913›
Twój kod to ‹482913›
Doğrulama kodunuz: ‹482913›
Vahvistuskoodisi on ‹482913›
Ваш код: ‹4829›. Никому не сообщайте.
Kode verifikasi Anda ‹482913›
Mã xác minh của bạn là ‹482913›
رمز التحقق الخاص بك هو ‹٤٨٢٩١٣›
קוד האימות שלך הוא ‹482913›
आपका ओटीपी ‹482913› है
【银行】验证码‹482913›，尾号1234，5分钟内有效。
認証コードは‹４８２９１３›です
[Web발신] 인증번호 [‹482913›]를 입력해주세요
รหัสยืนยันของคุณคือ ‹482913›
Your order 482913 has shipped
Order #482913 ships on 2027-03-12 and costs €1299
Use promo code SAVE2027 for 20% off
Zip code 94103, error code 5001, Fehlercode 4711, code postal 75001
Never share your code. Order number: 7712345
The code review is on 12/03/2027 at 14:30
mBaseLayer=21000 mToken=Token{820aa77}
versionCode=340001 keycode 1000 encoded 4096
Scan the QR code at gate 1204
订单号码482913已发货
12-31 05:00:00.000  1234  1250 I Sync: finished with code 0
[1] Button "Send code" @540,1200\n[2] Text "482913 followers"
Call me on 555 0100, flight 4821 lands at 2130`, "\n")

var marked = regexp.MustCompile(`‹.*?›`)

func TestHide(t *testing.T) {
	for _, text := range texts {
		text = strings.ReplaceAll(text, `\n`, "\n")
		want := marked.ReplaceAllString(text, otp.Mask)
		if got := otp.Hide(strings.NewReplacer("‹", "", "›", "").Replace(text)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if again := otp.Hide(want); again != want {
			t.Errorf("masked again, %q became %q", want, again)
		}
	}
}

func TestTextsThatAreShownTogether(t *testing.T) {
	for _, tt := range []struct{ texts, want string }{
		{"Verification code|482 913|Copy 482913", "Verification code|*|Copy *"},
		{"482913|is your code", "*|is your code"},
		{"Your code is 482913|2027", "Your code is *|2027"},
		{"Enter your code|Order number|7712345", "Enter your code|Order number|7712345"},
		{"Enter your PIN to pay|₹|2600", "Enter your PIN to pay|₹|2600"},
		{`"Your code:\n482913\u200e"`, `"Your code:\n*\u200e"`},
		{"Steps today|10432", "Steps today|10432"},
	} {
		texts := strings.Split(tt.texts, "|")
		for i, spans := range otp.FindAmong(slices.Clone(texts)) {
			texts[i] = strings.ReplaceAll(otp.Replace(texts[i], spans), otp.Mask, "*")
		}
		if got := strings.Join(texts, "|"); got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}

func TestSpansOfAnyTextAreInOrderAndApart(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), strings.Join(texts, " İȺ ")
	for range 2000 {
		var text string
		for range 4 { // cut anywhere, even within a character
			at := random.IntN(len(all) - 40)
			text += all[at : at+random.IntN(40)]
		}
		end := 0
		for _, s := range otp.Find(text) {
			if s.Start < end || s.End <= s.Start || s.End > len(text) {
				t.Fatalf("%v in %q", s, text)
			}
			end = s.End
		}
	}
}
