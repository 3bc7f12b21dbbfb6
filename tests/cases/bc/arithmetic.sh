#### scale of results
bc <<'END'
7/2; -7/2; -7%3; 1.25*1.5; .1+.20; 1.50^2; 2^-1; 0.000; -.5*0; 5.5%2
scale=3; 7/2; 1.25*1.55; 1.50^2; 2^-1; 5%3; sqrt(2); sqrt(1.0); sqrt(2.00000); 1/3*3; 0^0
length(0); length(.001); length(100.0); scale(1.50)
END
#### precedence
echo '-2^2; 2^3^2; !1+1; a=1<2; a; (a=3); 1+a=4; 1<2<3; 2*-3; 1.0&&2; 0||0; a++; ++a; a--; a^=2; a; last; .+1' | bc
#### bases
echo 'obase=16; 255.5; -.1; obase=2; 10; .3; obase=100; 12345.678; obase=20; .5; 0; obase=A; ZZ; 1A; A; .A; ibase=2; 12; 1.1; .11; ibase=10000; FF.8' | bc
#### long numbers are continued
echo '2^300; print "x", 10^70, "\n"' | bc
echo '2^300' | BC_LINE_LENGTH=0 bc
echo '2^100' | BC_LINE_LENGTH=10 bc | bc
#### large numbers
echo 'x=7^14000; y=3^12000+1; length(x); x/y%1000003; sqrt(7^3000*10)%1000003' | bc
echo 'obase=1000; 7^3000' | bc | tail -n 2
seq -s+ 20000 | bc
#### the math library
echo 'scale; s(1); c(1); a(1); l(2); e(1); j(1,2); j(-3,1.5); l(0); e(-1); a(-5); p=4*a(1); p; c(p); s(p/2); s(-100); c(0); e(0); l(1); e(l(2)); l(.001); e(50)' | bc -l
echo 'scale=100; 4*a(1); e(1); scale=2; l(10); s(1); scale=0; e(2)' | BC_ENV_ARGS=-lq bc
