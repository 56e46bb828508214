<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Returns;

use Magento\Framework\Event\ManagerInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Sales\Api\OrderRepositoryInterface;
use Magento\Sales\Model\Order;
use Storehand\Companion\Api\Data\Returns\Attachment;
use Storehand\Companion\Api\Data\Returns\Item;
use Storehand\Companion\Api\ReturnsInterface;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\FinerRights;

class Returns implements ReturnsInterface
{
    private const MOST_ITEMS = 100;

    public function __construct(
        private readonly Extension $extension,
        private readonly FinerRights $rights,
        private readonly OrderRepositoryInterface $orders,
        private readonly Tables $tables,
        private readonly ManagerInterface $events,
    ) {
    }

    public function open(
        int $orderId,
        int $statusId,
        int $reasonId,
        int $resolutionTypeId,
        array $items,
        bool $notify = false,
    ): int {
        $this->rights->insistOn($this->extension->resource('rma_manage'));
        $selected = $this->selected($items);
        $order = $this->orders->get($orderId);
        $return = $this->extension->create('Model\RMA')
            ->setOrderId($orderId)
            ->setStoreId((int) $order->getStoreId())
            ->setCustomerId((int) $order->getCustomerId() ?: null)
            ->setCustomerEmail((string) $order->getCustomerEmail())
            ->setCustomerName($this->customerName($order))
            ->setStatusId($statusId)
            ->setReasonId($reasonId)
            ->setResolutionTypeId($resolutionTypeId);
        $this->tables->inTransaction(function () use ($return, $selected, $order): void {
            $this->extension->get('Api\RMARepositoryInterface')->save($return);
            // It checks the quantities.
            $this->extension->get('Service\RmaSubmitService')->saveItems($return->getEntityId(), $selected, $order);
        });
        if ($notify) {
            $this->events->dispatch('rma_commit_after', ['rma' => $return]);
        }
        return $return->getEntityId();
    }

    public function getAttachments(int $id): array
    {
        return array_map(
            fn (object $each) => new Attachment(
                $each->getEntityId(),
                $each->getFileName(),
                $each->getFileSize(),
                $each->getMimeType(),
                $each->getCommentId(),
                (string) $each->getCreatedAt(),
            ),
            array_values($this->attachmentsOf($id)),
        );
    }

    public function deleteAttachment(int $id, int $attachmentId): bool
    {
        $attachment = $this->attachmentsOf($id)[$attachmentId]
            ?? throw NoSuchEntityException::singleField('attachmentId', $attachmentId);
        $this->extension->get('Service\AttachmentService')->deleteAttachment($attachment);
        return true;
    }

    /**
     * @return array<int, object> by id
     */
    private function attachmentsOf(int $id): array
    {
        $this->rights->insistOn($this->extension->resource('rma_manage'));
        $this->extension->get('Api\RMARepositoryInterface')->get($id);
        $attachments = [];
        foreach ($this->extension->get('Service\AttachmentService')->getByRmaId($id) as $each) {
            $attachments[$each->getEntityId()] = $each;
        }
        ksort($attachments);
        return $attachments;
    }

    /**
     * @param Item[] $items
     * @return array<int, array{qty_requested: int, condition_id: ?int}> by the order's line
     */
    private function selected(array $items): array
    {
        $selected = [];
        foreach ($items as $item) {
            if ($item->getQty() < 1 || isset($selected[$item->getLine()])) {
                throw new InputException(__('Name each item once, with a quantity of at least 1.'));
            }
            $selected[$item->getLine()] = [
                'qty_requested' => $item->getQty(),
                'condition_id' => $item->getCondition(),
            ];
        }
        if (!$selected || count($selected) > self::MOST_ITEMS) {
            throw new InputException(__('Give 1 to %1 items.', self::MOST_ITEMS));
        }
        return $selected;
    }

    /**
     * A guest's order may have a name only in its address.
     */
    private function customerName(Order $order): string
    {
        $name = $order->getCustomerFirstname() ? $order->getCustomerName() : $order->getBillingAddress()?->getName();
        return (string) $name;
    }
}
