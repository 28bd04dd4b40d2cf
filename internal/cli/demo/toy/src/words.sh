words() { set -- $1; echo $#; }
