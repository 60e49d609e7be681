create table sale(id int primary key, region varchar(20), amount decimal(10, 2), sold date);
insert into sale select x, 'region ' || mod(x, 7), mod(x * 37, 1000) / 4.0, dateadd(day, x / 50, date '2020-01-01') from system_range(1, 20000);
create index by_region on sale(region, sold);
delete from sale where mod(id, 9) = 0;
checkpoint sync;
select region, sum(amount), max(sold), rank() over (order by sum(amount)) from sale group by region order by region;
