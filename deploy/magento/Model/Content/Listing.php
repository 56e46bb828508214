<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Content;

use Magento\Framework\Api\SearchCriteria\CollectionProcessorInterface;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Data\Collection\AbstractDb;
use Magento\Framework\Exception\InputException;

/**
 * Applies search criteria to a collection: one bounded page, by the named columns only.
 */
class Listing
{
    private const LARGEST_PAGE = 300;

    public function __construct(private readonly CollectionProcessorInterface $processor)
    {
    }

    /** @param string[] $columns */
    public function apply(SearchCriteriaInterface $criteria, AbstractDb $collection, array $columns): void
    {
        $filters = array_map(fn ($group) => $group->getFilters() ?? [], $criteria->getFilterGroups());
        foreach (array_merge($criteria->getSortOrders() ?? [], ...$filters) as $each) {
            if (!in_array($each->getField(), $columns, true)) {
                throw new InputException(__('Filter and sort only by %1.', implode(', ', $columns)));
            }
        }
        $size = (int) $criteria->getPageSize();
        $criteria->setPageSize($size > 0 ? min($size, self::LARGEST_PAGE) : self::LARGEST_PAGE);
        $this->processor->process($criteria, $collection);
    }
}
