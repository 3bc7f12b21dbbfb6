#### seq
for args in 3 '5 -2 0' '0 0.1 0.3' '-w 8 10' '-w -1 .5 1' '-f %.2e 2' '1e2 1e2 3e2' '3 1' '18446744073709551615 18446744073709551617'; do seq -s' ' $args; done
#### seq refuses wrong numbers [stderr]
seq; seq x; seq 1 0 2; seq -f %d 1; seq -f %f%f 1
#### expr
expr 2 + 3 '*' 4; expr 99999999999999999999 '*' -3; expr 10 '<' 9; expr a10 '<' a9; expr '' '|' x; expr 0 '&' 1 / 0; echo $?
expr héllo : 'h.l'; expr a.txt : '\(.*\)\.'; expr substr héllo 2 3; expr index héllo ol; expr length + length
#### expr refuses wrong expressions [stderr]
expr 1 +; expr a + 1; expr 1 / 0; expr '(' 1; expr 1 2
#### numfmt
numfmt --to=si 999 1000 1001 999999 -1500; numfmt --to=iec-i --suffix=B --format=%.2f 1536000; numfmt --from=auto 1K 1Ki 1.5M
printf 'name size\na    2048\n' | numfmt --header --field=2 --to=iec; echo a,5000 | numfmt -d, --field=2 --to-unit=K --padding=-3
#### numfmt refuses wrong numbers [stderr]
numfmt 1K; numfmt --invalid=warn x 1; numfmt --from=si 1Kx; numfmt 12345678901234567890
#### factor [stderr]
factor 0 1 360 561 1681 3215031751 18446744073709551615 x; echo 18446744073709551617 | factor
#### numfmt --debug [stderr]
numfmt --debug --header --invalid=ignore 1 x

#### seq counts exactly in whole numbers of any length
seq 1000000000000000000000000000000000000007 1000000000000000000000000000000000000009; seq 1e30 1e30 | wc -l
