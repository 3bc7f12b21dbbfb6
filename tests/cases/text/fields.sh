#### cut
printf 'a,b,c,d\nplain\n,x\n' >f
cut -d, -f3-,1 f; cut -d, -sf2 --complement --output-delimiter=' | ' f; cut -c-2,4-5 --output-delimiter=: f; cut -d$'\n' -f2 f
#### cut refuses wrong lists [stderr]
cut -f0; cut -c3-1; cut -f1x; cut -f1 -c1; cut -d ab -f1
#### tr
echo 'Hello,  World 11' >f
tr a-z A-Z <f; tr '[:upper:][:lower:]' '[:lower:][:upper:]' <f; tr -s ' 1' <f; tr -cd '[:alpha:]\n' <f
tr -cs A-Za-z '[\n*]' <f; tr -t Hel x <f; tr -ds e l <f; tr '[l*9999999]o' '[x*9999999]y' <f
#### tr refuses wrong sets [stderr]
tr a; tr z-a x; tr a '[:upper:]'; tr '[:word:]' x; tr a ''
#### wc
printf 'héllo  世界\n\tx\001 \377\nend' >f; echo a >g
wc f; wc -lwmcL f g; wc -l <f; cat f | wc; LC_ALL=C wc -m f; printf 'f\0g\0' | wc -c --files0-from=-
#### wc across blocks
yes '世界 abc' | head -n 30000 | wc -lwmc
#### paste
seq 3 >a; seq 4 5 >b; paste a b; paste -sd',\n' a b; seq 5 | paste - -; paste -d '\0' b a
#### rev
printf 'héllo 世界\nab' | rev
#### column
printf 'name,qty\n苹果,3\nfig,,x\n' >f
column -ts, f; column -ts, -o' | ' -R2 -N A,B,C -H C f; seq 20 | column -c 40; seq 7 | column -xc 30; column -Js, -N a,b,c f
#### column draws a tree
printf '1 0 a\n2 1 b\n3 2 c\n4 1 d\n' >f; column -t -i1 -p2 -r3 f; column -J -N id,up,name -i1 -p2 -r3 f
