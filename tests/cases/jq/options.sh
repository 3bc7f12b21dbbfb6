#### layouts
for flags in '' -c --tab '--indent 1' '--indent 0' -S -a '-c --tab' '--tab -c' -C -Cc '-C -M'; do echo '{"é😀":[1,{},[],null],"a":{"b":"\u007f\n"}}' | jq $flags .; done
JQ_COLORS='1;31::4' jq -nCc '[null,false,true,1]'

#### raw output
jq -nr '"a", 1, ["b"]'; jq -nj '"a", 1'; jq -nra '"é"'; jq -n --raw-output0 '"a", 1' | tr '\0' @; jq -n --raw-output0 '"\u0000"'; echo $?

#### raw and slurped input
printf 'a\r\n\nb\xffc' > text
jq -R . text; jq -Rs . text; jq -nR '[inputs]' -c text; echo '1 2' | jq -sc .; printf '' | jq -sc .; printf '' | jq -Rs .
printf '\xef\xbb\xbf{"a":1}' | jq -c .

#### variables
echo '1 2' > two.json
jq -nc --arg a 1 --argjson b '{"c":2}' --slurpfile s two.json --rawfile r two.json '$a, $b, $s, $r, $ARGS' --args x -- -y
jq -nc '$ARGS.positional' --jsonargs 1 '[2]'; X=é jq -n 'env.X, $ENV.X'; jq -n --arg a 1 --arg a 2 '$a'; jq -n -1

#### files [stderr]
echo '{"a":1}' > a.json; printf '{"a":2}\n{"a":3}\n' > b.json; echo '[.a, input_filename, input_line_number]' > f.jq
jq -cf f.jq a.json b.json; jq -c '[., input]' b.json; jq -c . a.json absent; echo $?

#### exit statuses [stderr]
for filter in 1 null 'false, 1' empty 'error("x")' 'error({a:1})' '1, halt, 2' '"bye\n" | halt_error' '{} | halt_error(7)'; do jq -ne "$filter"; echo "$?"; done
printf '"a"\n1\n' | jq '. + 1'; echo $?; printf '1\n"a"\n' | jq '. + 1'; echo $?
jq -nc '"a" | debug, debug("m"), stderr | empty'

#### bad command lines
for flags in --nope -z '--indent 9' '--arg a' '--argjson a {' '--slurpfile a absent' '-f absent'; do jq -n $flags 2>&1 | head -1; jq -n $flags 2>/dev/null; echo $?; done

#### bad input [stderr]
for text in '{"a" 1}' '{a:1}' '[1,]' "{'a':1}" tru 'nul ' '"a' '{"a":1,}' '}' '[1 2]' '{"a":}' '{1:2}' '1,2' '"\ud800x"' '"\x"' '<html>' '{"a":1]' '{"a"}' $'1\n[2\n' $'"a\nb"'; do printf %s "$text" | jq -c .; done

#### streamed input
echo '[1,[2,{}],{"a":[],"b":{"c":3}}] 4 []' | jq -c --stream .
echo '{"a":[1,2]}' | jq -nc --stream 'fromstream(1 | truncate_stream(inputs))'

#### sequences [stderr]
printf '\x1e1\n\x1e[1,\x1e2\x1e{}\n' | jq -c --seq .

#### a closed pipe ends an endless program
jq -n 'repeat(1)' | head -2
