package folder

var Exchange = exchange
