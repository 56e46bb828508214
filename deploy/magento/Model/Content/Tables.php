<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Content;

use Closure;
use Magento\Framework\Api\Filter;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Api\SortOrder;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DB\Select;
use Magento\Framework\Exception\InputException;
use Throwable;
use Zend_Db_Expr;

/**
 * Searches and transactions for the tables that Magento has no repository for.
 */
class Tables
{
    private const LARGEST_PAGE = 300;
    private const CONDITIONS = ['eq', 'neq', 'gt', 'gteq', 'lt', 'lteq', 'like', 'in', 'nin'];

    public function __construct(private readonly ResourceConnection $resource)
    {
    }

    /**
     * The page that the criteria ask for, bounded.
     *
     * @return array{int, int} its size and offset
     */
    public static function pageOf(SearchCriteriaInterface $criteria): array
    {
        $size = (int) $criteria->getPageSize() ?: self::LARGEST_PAGE;
        if ($size < 1 || $size > self::LARGEST_PAGE) {
            throw new InputException(__('Maximum SearchCriteria pageSize is %max', ['max' => self::LARGEST_PAGE]));
        }
        return [$size, (min(max((int) $criteria->getCurrentPage(), 1), 2 ** 31) - 1) * $size];
    }

    public function name(string $table): string
    {
        return $this->resource->getTableName($table);
    }

    /**
     * @param array<int|string, string|Zend_Db_Expr> $columns
     */
    public function select(string $table, string $alias, array $columns = ['*']): Select
    {
        return $this->resource->getConnection()->select()->from([$alias => $this->name($table)], $columns);
    }

    /**
     * A field is an SQL expression, or a subquery of one column of which any row may match. `id` breaks ties.
     *
     * @param array<string, string|Select> $fields
     * @return array{list<array<string, ?string>>, int} a page of rows, and the number of all
     */
    public function search(Select $select, SearchCriteriaInterface $criteria, array $fields): array
    {
        [$size, $offset] = self::pageOf($criteria);
        foreach ($criteria->getFilterGroups() as $group) {
            $alternatives = array_map(fn (Filter $each) => $this->test($each, $fields), $group->getFilters() ?? []);
            if ($alternatives) {
                $select->where(implode(' OR ', $alternatives), null, Select::TYPE_CONDITION);
            }
        }
        $count = (clone $select)->reset(Select::COLUMNS)->columns(new Zend_Db_Expr('COUNT(*)'));
        foreach ($criteria->getSortOrders() ?? [] as $order) {
            $field = $fields[(string) $order->getField()] ?? null;
            if (!is_string($field)) {
                throw new InputException(__('The list cannot be sorted by "%1".', $order->getField()));
            }
            $direction = $order->getDirection() === SortOrder::SORT_ASC ? 'ASC' : 'DESC';
            $select->order(new Zend_Db_Expr("$field $direction"));
        }
        $select->order(new Zend_Db_Expr($fields['id']))->limit($size, $offset);
        return [$select->query()->fetchAll(), (int) $count->query()->fetchColumn()];
    }

    /**
     * @template T
     * @param Closure(): T $work
     * @return T
     */
    public function inTransaction(Closure $work): mixed
    {
        $connection = $this->resource->getConnection();
        $connection->beginTransaction();
        try {
            $result = $work();
        } catch (Throwable $error) {
            $connection->rollBack();
            throw $error;
        }
        $connection->commit();
        return $result;
    }

    /**
     * @param array<string, string|Select> $fields
     */
    private function test(Filter $filter, array $fields): string
    {
        $field = $fields[(string) $filter->getField()] ?? null;
        $condition = $filter->getConditionType();
        if ($field === null || !in_array($condition, self::CONDITIONS, true)) {
            throw new InputException(__('There is no filter "%1" with %2.', $filter->getField(), $condition));
        }
        $value = (string) $filter->getValue();
        $test = [$condition => in_array($condition, ['in', 'nin'], true) ? explode(',', $value) : $value];
        $connection = $this->resource->getConnection();
        if (is_string($field)) {
            return $connection->prepareSqlCondition($field, $test);
        }
        [[$alias, $column]] = $field->getPart(Select::COLUMNS);
        $matching = $connection->prepareSqlCondition("$alias.$column", $test);
        return 'EXISTS (' . (clone $field)->where($matching, null, Select::TYPE_CONDITION) . ')';
    }
}
