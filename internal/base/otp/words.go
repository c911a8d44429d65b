package otp

import "strings"

func list(words string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(words, ", ", "\n"), func(r rune) bool { return r == '\n' || r == '\t' })
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var cueLists = []struct {
	words []string
	// within ones may be part of a longer word. vague ones also name other kinds of code.
	within, vague, hint bool
}{
	{within: true, vague: true, words: list(`code, código, codigo, codice, codi, kode, kod, kód, koodi, kood, код, κωδικ
		cod, mã, קוד, رمز, كود, کد, کوڈ, कोड, কোড, รหัส, コード, 코드, 码, 碼`)},
	{within: true, words: list(`passcode, password, passwort, kennwort, wachtwoord, mot de passe, contraseña, senha, hasło, haslo, heslo
		jelszó, lösenord, salasana, adgangskode, şifre, sifre, parol, пароль, парола, סיסמ, كلمة المرور, كلمة السر, पासवर्ड, ओटीपी, ওটিপি
		kata sandi, mật khẩu, 認証番号, 確認番号, 暗証番号, パスワード, 인증번호, 인증 번호, 승인번호, 비밀번호, 口令
		verification number, security number, authentication number, one-time key, one time key`)},
	{words: list(`otp, totp, pin, mpin, tan, mtan, smstan, pushtan, tac, 2fa, mfa, token, clave, пин, ma xac thuc, ma xac minh, ma xac nhan`)},
	{hint: true, words: list(`to verify, to log in, to login, to sign in, to authenticate, to authorize, to authorise, to reset your
		to confirm your, to confirm the, to confirm this, to approve, for verification, verification, authentication, do not share, don't share, don’t share, never share, dont share
		para verificar, no lo compartas, não compartilhe, pour vérifier, ne le partagez, nicht weitergeben, никому не`)},
}

// What makes a vague cue another kind of code, standing before it, after it, or joined to it.
var (
	otherKinds = set(`promo promotion promotional discount coupon voucher offer gift referral invite zip postal post area country dial
		error exit status response result return http fault source qr bar dress sort swift bic ifsc branch product item tracking order
		booking reservation flight tax hs color colour version build key op uni en de trans geo
		gutschein rabatt aktions fehler buchungs kortings fout промо штрих`)
	otherKindsAfter = set("promocional " + //nolint:misspell // Spanish
		`promo promotionnel promozionale postal postale pocztowy erreur error errore erro descuento desconto sconto
		réduction rabatowy barras barres rastreio rastreamento seguimiento suivi reserva réservation área review conduct
		ошибки товара заказа pos bưu giảm`)
	otherKindEndings = strings.Fields(`号 號 优惠 優惠 折扣 编 編 二维 条形 错误代 エラー クーポン 郵便 バー qr 할인 쿠폰 오류`)
	links            = set(`de d di of`)
	inflections      = set(`s n i u ul a en et si unuz um ni ja ot ом а у ы ът ός ος ό`)
)

// What calls a number something else. A filler or a copula may stand between the two.
var (
	labels = set(`order invoice receipt booking reservation ticket tracking parcel shipment flight train room seat ref reference id
		card account acct ending ends call dial tel phone helpline fax sms text txn transaction case amount total balance version port pid uid
		bestellung bestellnummer auftrag rechnung karte konto commande facture carte compte pedido factura tarjeta cuenta cartão conta
		ordine fattura carta bestelling zamówienie zamówienia sipariş pesanan заказ заказа заказу карта карты карте счет счёт счета сумма
		الطلب طلب ऑर्डर`)
	labelEndings = strings.Fields(`订单 订单号 訂單 尾号 尾號 单号 注文番号 주문번호 电话 致电`)
	fillers      = set(`no nr n number num numero número numéro nummer номер رقم in with us on at`)
	copulas      = set(`is ist lautet est es é è är er to`)
)

var (
	currencies = set(`usd eur gbp inr rs jpy cny rmb chf cad aud brl mxn rub pln zł sek nok dkk kr czk kč huf tl aed sar idr rp vnd krw ngn kes zar
		euro euros dollars pounds rupees руб рублей грн ريال درهم تومان ریال`)
	units  = set(`ms sec seconds min mins minutes hours days km kg kb mb gb bytes points miles steps lines`)
	months = set(`jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october nov november dec december
		januar februar märz mai juni juli oktober dezember janvier février mars avril juin juillet août septembre octobre novembre décembre
		enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre since copyright`)
)
