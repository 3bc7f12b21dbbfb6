#### base64 and base32 [stderr]
seq 30 | base64; printf 中文 | base32 -w 8; echo 5Lit5paH | base64 -d; echo YQ | base64 -d; echo 'Y*Q==' | base64 -di

#### checksums
seq 1000 >f
for tool in cksum sum 'sum -s' md5sum sha1sum sha224sum sha256sum sha384sum 'sha512sum --tag' b2sum 'cksum -a md5'; do $tool f; done

#### a list of digests is checked [stderr]
echo a >a; echo b >b; echo c >$'c\nd'; echo e >e; sha256sum a b c* e | sed 's/$/\r/' >/tmp/list
echo junk >>/tmp/list; echo x >b; rm e; sha256sum -c /tmp/list; echo $?; sha256sum -c --status a

#### dd skips, seeks and converts [stderr]
printf 0123456789 >f; printf ab | dd of=f bs=1 seek=3 conv=notrunc status=noxfer; cat f
dd if=f bs=4 skip=1 conv=ucase,swab status=noxfer; printf 'a\nlong\n' | dd cbs=3 conv=block status=noxfer
dd if=/dev/zero of=z bs=2M count=2 2>&1 | cut -d, -f1,2; dd bs=x; dd if=f conv=fsync status=none

#### xxd styles read back
printf 'Hello, 世界\0\1 and more bytes' >f
xxd f; xxd -p f; xxd -i f; xxd -b -l 3 f; xxd -e -s -8 f; xxd f | xxd -r | xxd -p | xxd -r -p | md5sum - f
echo '1: 41' | xxd -r - f; head -c 5 f; head -c 80 /dev/zero | xxd -a

#### hexdump formats
{ printf 'abc\n\377'; head -c 60 /dev/zero; } >f
hexdump f; hexdump -C f; hexdump -c -n 6 f; hexdump -s 1 -n 5 -e '"%_ad:" 2/1 " %02X" "\n"' f

#### strings
printf 'ab\0long enough\1\2w\0i\0d\0e\0\377tail' >f; strings -td f; strings -n2 f; strings -el f

#### file names encodings and formats
echo hi >ascii; printf '\357\273\277中文\r\n' >bom; printf '\326\320\316\304\n' >gbk; printf '\377\376h\0\n\0' >wide
printf '#!/bin/bash\n' >script; echo '{"a":[1]}' >json; printf 'a,b\n1,2\n3,4\n' >csv; printf '\0\1\2' >data; : >empty
printf '\211PNG\r\n\32\n\0\0\0\rIHDR\0\0\0\3\0\0\0\2\10\6\0\0\0' >png; mkdir dir; ln -s ascii link
file * missing; file -bi *

#### dd writes far beyond the end of a file
echo end | dd of=image bs=1M seek=20K status=none; stat -c %s image; tail -c 6 image | od -c
#### shasum and shred
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
shasum f; shasum -a 256 f > sums; shasum -c sums; shasum -a 512 --tag f
shred -n1 -z f; od -c f; shred -u f; ls

#### shorter BLAKE2b, SM3, Z85 and bits from the lowest
echo data > f; b2sum -l 128 f | tee list; cksum -a blake2b -l 8 f | tee -a list; b2sum -c list; cksum -a sm3 f; b2sum -l 7 f; cksum -a sha22 f; echo $?
for code in z85 base2lsbf; do printf 'four\377\0\1\2' | basenc --$code | tee t; basenc --$code -d t | od -An -tx1; done

#### a list of digests has marks before its names, or none
echo a > a; echo b > ' b'; md5sum a ' b' | sed 's/  / /' > list; md5sum -c list; { md5sum a; head -1 list; } | md5sum -c --strict; echo $?

#### dd converts EBCDIC
printf 'ab^\nc\n' | dd conv=ebcdic cbs=4 status=none | tee e | od -An -tx1; dd if=e conv=ascii cbs=4 status=none; echo '^~' | dd conv=ibm status=none | od -An -tx1
