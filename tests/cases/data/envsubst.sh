#### references
export A=1 B_2='$A'
printf '$A ${A} ${A:-x} $$A ${ $1 $B_2. $NONE| ${A\n$' | envsubst

#### only the variables that are named
export A=1 B=2
echo '$A ${B} $C' | envsubst '${B},$C'; envsubst -v '$A x ${B} $A'; envsubst -v; echo $?
