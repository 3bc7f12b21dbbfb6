#### there and back
for name in GBK GB2312 GB18030 BIG5 SHIFT_JIS EUC-JP ISO-2022-JP EUC-KR UTF-16 UTF-16BE utf-16le UTF-32 UTF-32BE; do
  printf 'a中文\n' | iconv -f UTF-8 -t $name > encoded; base64 encoded; iconv -f $name -t utf8 encoded
done
printf '😀é' | iconv -t GB18030 | base64; printf '😀' | iconv -t UTF-16 | iconv -f UTF-16; printf '\xfe\xff\0a' | iconv -f UTF-16

#### latin1 is not windows-1252
printf '\x80\xe9' | iconv -f latin1 | base64; printf '\x80\xe9' | iconv -f CP1252; printf '€' | iconv -t ISO-8859-1; echo $?

#### what cannot be converted [stderr]
printf 'ab中c' | iconv -t ASCII; echo $?; printf 'a\xffb' | iconv -t GBK; echo $?; printf 'a\xe4' | iconv -t GBK; echo $?; printf 'a\xff中b' | iconv -c -t ASCII; echo $?
printf 'a\xd6\xd0\x81 b' | iconv -f GBK; echo $?; printf '镕' | iconv -t GB2312; echo $?; printf '\xff\xfea\0\x2d\x4e' | iconv -f UTF-16 -t ASCII; echo $?; iconv absent; echo $?

#### look-alikes
echo 'é€“ß—…中ø«½™ÀçŁœ’£©×•Ａ' | iconv -t ASCII//TRANSLIT; printf 'aéb' | iconv -t ascii//IGNORE; echo $?

#### files
printf '\xd6\xd0\n' > a; iconv -f gbk -o b a a; cat b; iconv -f nonsense a; echo $?

#### characters that straddle blocks
yes '中a😀' | head -n 20000 > big; for name in GB18030 UTF-16; do iconv -t $name big | cat | iconv -f $name | md5sum; done; md5sum < big
