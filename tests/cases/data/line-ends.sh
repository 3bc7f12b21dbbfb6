#### in place [stderr]
printf 'a\r\nb\nc\rd\r\n' > mixed; printf '\xef\xbb\xbfa\r\n' > marked; printf 'a\0\r\n' > binary; printf '\xff\xfea\0\r\0\n\0' > wide; mkdir folder; ln -s mixed link; chmod 750 mixed
dos2unix -ih mixed marked binary wide; dos2unix -ic mixed marked binary; dos2unix -idu mixed
dos2unix mixed marked binary wide absent folder link; echo $?; cat mixed marked binary wide | base64; stat -c %a mixed
unix2dos -q mixed; base64 mixed; unix2dos -n marked new; base64 new

#### as filters
printf 'a\r\nb\n\n' | unix2dos | base64; printf '\xef\xbb\xbfa\n' | unix2dos | base64; printf 'a\r' | dos2unix | base64; printf 'a\rb\r\n' | dos2unix -c mac | base64
printf 'a\r\nb\n' | dos2unix -l | base64; printf 'a\n' | unix2dos -m | base64; printf 'a\0\r\n' | dos2unix -f | base64; printf 'a\0' | dos2unix; echo $?
