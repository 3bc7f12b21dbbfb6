#### ls gives its hint once for a word that it does not know
for option in --sort=name --time=x --format=x --color=x; do ls $option 2>&1 | grep -c ^Try; ls $option 2> /dev/null; echo $?; done
