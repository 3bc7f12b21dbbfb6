#### nl
printf 'a\n\nb\n\\:\\:\\:\nh\n\\:\\:\nc\n' >f; nl f; nl -ba -nrz -w3 -s': ' -v5 -i5 -p f; nl -bpb -ha -nln f
#### fold
echo 'the quick brown	fox jumps' >f; fold -w8 f; fold -sw12 f; fold -b -10 f
#### expand and unexpand
printf 'a\tbc\td\n\t x\ty\n' >f; expand f; expand -it4 f; expand -t 2,5,+3 f; expand f | unexpand; expand -4 f | unexpand -t4
#### fmt
printf '%s\n' 'One sentence ends here.  Another (with an aside) runs on, and on,' 'for a while.' '' '  Indented words stay' '  indented, as they should.' >f
fmt -w30 f; fmt -su -w40 f; fmt -t -25 f; sed 's/^/# /' f | fmt -p '#' -g20
#### fmt prints a long paragraph in parts
seq 3000 | fmt | sed -n '1p;50,52p;$p;$='
#### pr
seq 7 >a; seq 8 10 >b
pr -3t a; pr -3at -s, a; pr -mt -w20 a b; pr -tnd b; pr -D today -l14 -h Title +2 a; pr -D x -dF b; printf 'a\fb\n' | pr -D x -l12
#### od
printf 'ab\0\377\n\t12345678901234' >f
od f; od -c f; od -An -tx1z -w8 f; od -Ad -j2 -N6 -a -td2 f; od -tf4 -tu8 --endian=big f; od -S2 f; head -c 64 /dev/zero | od -x; od -b f +20
#### split
seq 10 >f; split -l4 f; split -b7 -d f b; split -C5 --additional-suffix=.t f c; split -n l/3 f l; split -n r/3 f r; wc -c x* b* c* l* r*
split -n 2/3 f; split -l5 --filter='echo $FILE $(cat)' f
#### split widens its suffixes, unless their length is given [stderr]
seq 92 | split -dl1; ls | tail -n3; seq 11 | split -dl1 -a1 - y
#### csplit [stderr]
printf '%s\n' intro '# a' 1 '# b' 2 >f
csplit f '/^#/' '{*}'; head xx*; rm xx*; csplit -sz -f p -b %d.md --suppress-matched f '%a%' 4; head p*; csplit f /nowhere/; ls
