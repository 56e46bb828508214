<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Reviews;

use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Review\Model\ResourceModel\Review\Collection;
use Storehand\Companion\Api\Data\Reviews\ReviewList;
use Storehand\Companion\Api\ReviewsInterface;
use Storehand\Companion\Model\Content\CachedPages;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\OptionalModules;

class Reviews implements ReviewsInterface
{
    private const MOST_AT_ONCE = 100;
    private const STATUSES = [1, 2, 3];

    public function __construct(
        private readonly ReviewSearch $search,
        private readonly OptionalModules $modules,
        private readonly Tables $tables,
        private readonly CachedPages $cachedPages,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): ReviewList
    {
        return $this->search->find($searchCriteria);
    }

    public function setStatus(array $reviewIds, int $statusId): bool
    {
        if (!in_array($statusId, self::STATUSES, true)) {
            throw new InputException(__('The status is 1 (approved), 2 (pending) or 3 (not approved).'));
        }
        if (!$reviewIds || count($reviewIds) > self::MOST_AT_ONCE) {
            throw new InputException(__('Give 1 to %1 reviews.', self::MOST_AT_ONCE));
        }
        // A collection loads no store views, so saving leaves them alone.
        $reviews = $this->modules->create(Collection::class)
            ->addFieldToFilter('main_table.review_id', ['in' => $reviewIds])
            ->getItems();
        if ($missing = array_diff($reviewIds, array_keys($reviews))) {
            throw NoSuchEntityException::singleField('id', reset($missing));
        }
        $byProduct = $this->tables->inTransaction(function () use ($reviews, $statusId): array {
            $byProduct = [];
            foreach ($reviews as $review) {
                $byProduct[$review->getEntityPkValue()] = $review->setStatusId($statusId)->save();
            }
            foreach ($byProduct as $review) {
                $review->aggregate();
            }
            return $byProduct;
        });
        // Saving has cleaned these too, but before the commit, when a shopper could still cache the old rating.
        array_map($this->cachedPages->forget(...), $byProduct);
        return true;
    }
}
