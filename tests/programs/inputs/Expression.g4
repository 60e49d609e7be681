grammar Expression;
program : (NAME '=' value ';')* EOF ;
value : value ('*' | '/') value # product | value ('+' | '-') value # sum | '(' value ')' # group
      | NAME '(' (value (',' value)*)? ')' # call | NAME # variable | NUMBER # number ;
NAME : [a-z]+ ;
NUMBER : [0-9]+ ('.' [0-9]+)? ;
SPACE : [ \t\r\n]+ -> skip ;
